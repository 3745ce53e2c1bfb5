"""A student's check gives the marks of the instructor's `grade`, whatever the kernel."""

import json
import shutil
from pathlib import Path

import grader
from grader.execution.protections import missing_sandbox
from grader.releases.destinations import release
from tests.releases.releasing import copy_of, in_release

SAMPLES = sorted(Path(grader.__file__).with_name("demo").glob("*.ipynb"))


def marks(result):
    found = result if isinstance(result, dict) else json.loads(result.model_dump_json())
    return {key: found[key] for key in ("score", "criteria", "errors", "observed", "practice_data")}


def test_check_and_grade_agree_with_either_kernel_and_whatever_a_clone_holds(tmp_path):
    release("insurance", "actions", tmp_path / "release", "practice")
    clones = {}
    for sample in SAMPLES:
        clones[sample.stem] = clone = copy_of(
            tmp_path / "release", tmp_path / "class" / sample.stem
        )
        shutil.copy(sample, clone / "starter.ipynb")
    first, *others = clones
    own = json.loads(in_release(clones[first], "grader", "check", "--format", "json").stdout)
    for clone in clones.values():
        for name in ("rubric.yaml", ".grader/rubrics/insurance.yaml", ".grader/grader/__init__.py"):
            (clone / name).write_text("raise SystemExit", encoding="utf-8")

    options = {"data": "practice", "sandbox": not missing_sandbox()}
    graded = grader.grade(tmp_path / "class", "insurance", tmp_path / "out", jobs=1, **options)
    record = {result.student: marks(result) for result in graded}
    assert len({str(each) for each in record.values()}) == len(SAMPLES)
    assert all(0 < each["score"] < 100 for each in record.values())
    assert marks(own) == record[first]
    with grader.Checker("insurance", data="practice", fork=False) as checker:
        for name in others:
            assert marks(checker.check(clones[name] / "starter.ipynb")) == record[name], name

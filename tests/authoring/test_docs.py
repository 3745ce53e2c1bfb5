"""The guide works word for word, and the reference page and the schema match the models."""

import json
import re
import shlex
import subprocess
import sys

import jsonschema
import pytest
import yaml

from grader.assignment.criteria import CHECKS, Criterion
from grader.assignment.loading import parse_rubric
from grader.assignment.rubric import DataSpec, LatePenalty, Limits, Rubric
from grader.authoring.schema import FILE_NAME, schema_text
from grader.definitions import FAMILIES, METRICS
from tests.course.marks import ROOT

PAGE = (ROOT / "docs" / "rubrics.md").read_text(encoding="utf-8")
PROGRAMS = {"python": [sys.executable], "grader": [sys.executable, "-m", "grader"]}


def table(heading):
    """The first two columns of the table under a heading."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"^\| `([\w.]+)` \| ([^|]+) \|", section, re.MULTILINE))


def defaults(model, prefix=""):
    def shown(field):
        if field.is_required():
            return "required"
        return json.dumps(field.default) if isinstance(field.default, int | float) else "none"

    return {prefix + name: shown(field) for name, field in model.model_fields.items()}


def test_the_page_lists_every_key_check_and_parameter_with_its_default():
    assert table("Keys") == (
        defaults(Rubric)
        | defaults(DataSpec, "data.")
        | defaults(Limits, "limits.")
        | defaults(LatePenalty, "late_penalty.")
    )
    common = defaults(Criterion)
    assert table("Keys of every criterion") == common
    assert table("Checks").keys() == CHECKS.keys()
    assert table("Parameters") == {
        f"{check}.{name}": default
        for check, kind in CHECKS.items()
        for name, default in defaults(kind).items()
        if name not in common
    }
    assert [
        word for word in (*FAMILIES.keys() - {"other"}, *METRICS) if f"`{word}`" not in PAGE
    ] == []


def test_the_pages_example_is_a_rubric():
    example = PAGE.split("```yaml\n")[1].split("```")[0]
    assert parse_rubric(example.encode(), "example").max_score == 10


def test_the_saved_schema_is_current():
    saved = json.loads((ROOT / "rubrics" / FILE_NAME).read_text(encoding="utf-8"))
    advice = f"run: python -m grader.authoring.schema > rubrics/{FILE_NAME}"
    assert saved == json.loads(schema_text()), advice


@pytest.mark.parametrize("path", sorted((ROOT / "rubrics").glob("*.yaml")), ids=lambda p: p.stem)
def test_the_schema_accepts_a_built_in_rubric_and_no_misspelling(path):
    schema = jsonschema.Draft202012Validator(json.loads(schema_text()))
    rubric = yaml.safe_load(path.read_text(encoding="utf-8"))
    schema.validate(rubric | {"due": "2027-03-01", "late_penalty": 0.1})
    rubric["criteria"][0]["pionts"] = 1
    assert not schema.is_valid(rubric)


def test_the_guide_works_word_for_word(tmp_path):
    guide = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    printed = ""
    for lead, kind, block in re.findall(r"(.*)\n\n```(\w+)\n((?s:.*?))```(?=\n)", guide):
        if kind == "sh":
            program, *arguments = shlex.split(block)
            command = [*PROGRAMS[program], *arguments]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stdout + done.stderr
            printed += done.stdout
        elif below := re.search(r"In `(\S+)`, below the line `(.+)`, add:$", lead):
            path, line = tmp_path / below[1], f"{below[2]}\n"
            path.write_text(path.read_text("utf-8").replace(line, line + block), "utf-8")
        else:
            how, name = re.search(r"(Save \w+ as|Add to the end of) `(\S+)`:$", lead).groups()
            (tmp_path / name).parent.mkdir(exist_ok=True)
            with (tmp_path / name).open("a" if "Add" in how else "x", encoding="utf-8") as file:
                file.write(block)
    assert "Ready to hand out." in printed
    assert not re.search(r"(?im)^note\b", printed.split("Ready to hand out.")[0])
    for name in re.findall(r"^\| `(\S+/\S+)` \|", guide, re.MULTILINE):
        assert (tmp_path / name).is_file()
    report = (tmp_path / "preview/students/starter/report.html").read_text(encoding="utf-8")
    assert "Lecture 2 shows how" in report
    assert "Come to office hours." in report

"""Reading sources, sound and broken. No kernel runs here."""

import copy
import json
import random

import pytest

from grader import InputError
from grader.assignment.template import read_cases
from grader.importing.documents import course_files
from grader.importing.hiding import move_outside
from grader.importing.importer import import_assignment, read_draft
from grader.intake.reading import read_notebook
from tests.importing import sources
from tests.importing.sources import code, edited, graded, hidden, raw, solved, write


def test_a_master_in_otters_old_format_is_read(tmp_path):
    rubric, files = course_files(read_draft(write(tmp_path / "a.ipynb", sources.OLD_MASTER), "hw"))
    found = [(each.id, each.check, each.points) for each in rubric.criteria]
    assert found == [("q1", "cell_tests", 2), ("q2", "manual", 1)]
    starter = files["assignments/hw/starter.ipynb"].decode()
    assert "half = ..." in starter
    assert not any(secret in starter for secret in ("4 / 2", "Two twos", "Hidden", "BEGIN"))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([code("1")], "no nbgrader cells"),
        (edited(sources.PART_ONE, "### END SOLUTION", ""), "cell 3: BEGIN SOLUTION has no END"),
        (sources.PART_ONE * 2, "cell 12: an earlier cell also has the id 'given'"),
        ([graded("a", "many", "assert 1")], "the points of 'a' are 'many'"),
        ([graded("a", 0, "assert 1")], "no question that is worth any points"),
        (sources.MASTER[:-1], "BEGIN QUESTION has no END QUESTION"),
        (edited(sources.MASTER, "name: q1", "name: [q1"), "cell 3: its settings are not valid"),
        (edited(sources.MASTER, "points: 4", "points: 0.5"), "more points than the question"),
        (edited(sources.MASTER, "x > 0", "x >"), "this test is not valid Python"),
        (sources.DISTRIBUTED, "has no tests"),
    ],
)
def test_a_broken_source_is_refused_and_nothing_is_written(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        import_assignment(write(tmp_path / "a.ipynb", cells), "hw", course=tmp_path / "course")
    assert not (tmp_path / "course").exists()


def test_generated_tests_are_named_and_never_pass_everyone(tmp_path):
    draft = read_draft(write(tmp_path / "a.ipynb", [graded("a", 1, "### AUTOTEST f(1)")]), "hw")
    assert "AUTOTEST" in draft.sources[0].notes[0]
    assert course_files(draft)[0].criteria[0].by_hand


def test_notes_name_a_missing_package_but_no_own_module_or_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = [code("import os, numpy, helper, no_such_package"), graded("a", 1, "assert 1")]
    path = write(tmp_path / "source" / "ps" / "a.ipynb", cells)
    path.with_name("helper.py").write_text("")
    [note] = read_draft(path.relative_to(tmp_path), "hw").sources[0].notes
    assert "it imports no_such_package, which" in note


@pytest.mark.parametrize(
    ("test", "last"),
    [("x > 0", "True"), ("np.isclose(x, 1)", "True"), ("y = x > 0", ">>> y = x > 0")],
)
def test_a_condition_that_was_never_run_must_be_true(tmp_path, test, last):
    markers = ("BEGIN QUESTION\nname: q1", "BEGIN TESTS", "END TESTS", "END QUESTION")
    cells = [raw(f"# {marker}") for marker in markers]
    cells.insert(2, code(test))
    [question] = read_draft(write(tmp_path / "a.ipynb", cells), "hw").sources[0].questions
    assert question.visible[0].code.splitlines()[-1] == last


@pytest.mark.parametrize(
    ("test", "outside"),
    [
        ("assert f(2) == 4", True),
        ("for n in range(3):\n    assert math.isclose(f(n), n * 2)", True),
        ("items = [1]\nf(items)\nassert items == [1]", False),
        ("kept = f(1)\nassert kept", False),
        ("assert f(f) is f", False),
        ("del f", False),
        ("import inspect\nassert 'for' not in inspect.getsource(f)", False),
        ("0.5 if f(1) else 0", False),
    ],
)
def test_a_hidden_test_leaves_the_kernel_only_if_that_changes_nothing(tmp_path, test, outside):
    cells = [
        code("import math"),
        solved("f", "f = abs"),
        graded("a", 1, hidden(test)),
        code("kept"),
    ]
    source = read_draft(write(tmp_path / "a.ipynb", cells), "hw").sources[0]
    move_outside(source)
    assert source.questions[0].hidden[0].outside == outside


ODD = [
    *(
        None,
        True,
        -1,
        0.5,
        1e400,
        10**30,
        "",
        "score",
        "../x",
        "\0",
        "\ud800",
        "é\n|",
        [],
        [[]],
        {},
    ),
    *("### BEGIN SOLUTION", "# END TESTS", "# BEGIN QUESTION\nname: 1\npoints: [1]", ">>>x"),
    *("# BEGIN QUESTION\nname: &a [*a]", "# ASSIGNMENT CONFIG\nfiles: {a: 1}\nseed: 3", "raw"),
    *("# ASSIGNMENT CONFIG\nrequirements: [1, '-e .']\nconfig_file: x", "test = f()", "(" * 300),
]


def mutated(document, generator):
    document = copy.deepcopy(document)
    for _ in range(generator.randint(1, 3)):
        places, waiting = [], [document]
        while waiting:
            owner = waiting.pop()
            for key in owner if isinstance(owner, dict) else range(len(owner)):
                places.append((owner, key))
                waiting += [owner[key]] if isinstance(owner[key], dict | list) else []
        owner, key = generator.choice(places or [({"cells": []}, "cells")])
        way = generator.random()
        if way < 0.25:
            del owner[key]
        elif way < 0.5 and isinstance(owner[key], str):
            cut = generator.randint(0, len(owner[key]))
            owner[key] = owner[key][:cut] + str(generator.choice(ODD)) + owner[key][cut + 2 :]
        else:
            owner[key] = copy.deepcopy(generator.choice([*ODD, raw("# END QUESTION")]))
    return document


def test_any_input_gives_an_assignment_or_a_clear_error(tmp_path):
    tests = {"q1": sources.OK_TEST, "q2": sources.FUNCTION_TESTS}
    originals = [
        {"cells": sources.PART_ONE + sources.PART_TWO[2:], "metadata": {}},
        {"cells": sources.MASTER, "metadata": {"kernelspec": {"language": "python"}}},
        {"cells": sources.OLD_MASTER},
        {"cells": sources.DISTRIBUTED, "metadata": {"otter": {"tests": tests}}},
    ]
    generator, path, made = random.Random(17), tmp_path / "a.ipynb", 0
    for turn in range(400):
        text = json.dumps(mutated(originals[turn % 4], generator))
        path.write_text(text[: generator.randrange(len(text))] if turn % 41 == 0 else text)
        message = ""
        try:
            draft = read_draft(path, "hw")
            move_outside(draft.sources[0])
            rubric, files = course_files(draft)
        except InputError as error:
            message = str(error)
        if message:
            assert "a.ipynb" in message
            continue
        made += 1
        assert read_notebook(files["assignments/hw/starter.ipynb"], "starter").cells
        for name in (name for each in rubric.criteria for name in each.needed_files()):
            assert read_cases(files[f"rubrics/{name}"], name).cases
    assert 100 < made < 350

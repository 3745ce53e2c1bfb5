import copy
from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.catalog import builtin_course, find_assignment, list_assignments
from grader.assignment.loading import parse_rubric
from grader.assignment.rubric import Rubric
from grader.errors import InputError

RUBRIC = """\
format: 1
name: homes
title: Prices of homes
task: regression
data: {file: homes.csv, target: price}
criteria:
  - id: runs
    title: Runs
    points: 5
    check: runs
  - id: fit
    title: Fit
    points: 5
    check: score
    family: linear
    metric: r2
    within: 0.02
"""


def parse(text):
    return parse_rubric(text.encode("utf-8"), "homes.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("within", "whithin", "criterion 'fit': whithin: unknown key"),
        ("    family: linear\n", "", "criterion 'fit': family: this key is required"),
        ("points: 5", "points: -1", "criterion 'runs': points: should be greater"),
        ("points: 5", "points: yes", "criterion 'runs': points"),
        ("points: 5", "points: .nan", "criterion 'runs': points"),
        ("points: 5", "points: 0", "add up to 0"),
        ("check: runs", "check: run", "criterion 'runs': check: 'run' is not one of"),
        ("    check: runs\n", "", "criterion 'runs': check: this key is required"),
        ("id: fit", "hint: x", "criterion 2: id: this key is required"),
        ("id: fit", "id: Runs", "criterion 'Runs': id: another criterion has it too"),
        ("id: fit", "id: max_score", "criterion 'max_score': id: the gradebook has"),
        ("metric: r2", "metric: accuracy", "'fit': metric: accuracy does not fit a regression"),
        ("family: linear", "family: kmeans", "'fit': family: kmeans does not fit"),
        ("check: runs", "check: class_balance", "class_balance does not fit"),
        ("title: Fit", "points: 9", "line 13: criterion 'fit': points: this key is given twice"),
        ("format: 1", "format: 2\nnovelty: 1", "format: 2 is newer"),
        (", target: price", "", "data: target: a regression task needs it"),
        ("homes.csv", "../homes.csv", "data: file: must be a file's name"),
        ("price}", "price, url: 'https://example.invalid/a'}", "url needs sha256"),
        ("task:", "due: 2027-02-30\ntask:", "impossible date"),
        ("task:", "due: 01/02/2027\ntask:", "due: write it as"),
        ("task:", "late_penalty: 10\ntask:", "late_penalty: share: should be less"),
        ("task:", "late_penalty: {share: 0.1, per_day: true}\ntask:", "per_day needs due"),
        ("title: Runs", "title: !!python/name:os.getcwd", "line 8: a rubric has no ! tags"),
        ("title: Runs", "title: a: b", "line 8"),
    ],
)
def test_errors_name_the_entry_and_key(old, new, message):
    with pytest.raises(InputError) as caught:
        parse(RUBRIC.replace(old, new))
    assert message in str(caught.value)


LAUGHS = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 9)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "aliases written out"),
        ("a: &a [*a]", "aliases written out"),
        ("a: " + "[" * 5000, "levels deep"),
        ("#" * 300_000, "too large"),
        ("", "not a rubric"),
    ],
    ids=["aliases", "cycle", "depth", "size", "empty"],
)
def test_bombs_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_merge_keys_and_other_encodings_work():
    text = RUBRIC.replace("- id: fit", "- &fit\n    id: fit") + "  - {<<: *fit, id: again}\n"
    for encoding in ("utf-8-sig", "utf-16"):
        assert parse_rubric(text.encode(encoding), "homes.yaml").max_score == 15


PER_DAY = "late_penalty: {share: 0.1, per_day: true, at_most: 0.3}\ndue: "


@pytest.mark.parametrize(
    ("policy", "marked", "time", "share"),
    [
        ("late_penalty: 0.2", True, None, 0.2),
        ("late_penalty: 0.2", False, datetime(2030, 1, 1), 0),
        ("due: 2027-03-01", True, None, 0),
        (PER_DAY + "2027-03-01", False, datetime(2027, 3, 1, 23, 59, 40), 0),
        (PER_DAY + "2027-03-01", False, datetime(2027, 3, 2, 0, 0), 0.1),
        (PER_DAY + "2027-03-01 17:00", False, datetime(2027, 3, 2, 17, 1), 0.2),
        (PER_DAY + "2027-03-01", False, datetime(2027, 4, 1), 0.3),
        (PER_DAY + "2027-03-01", True, None, 0.1),
        (PER_DAY + "2027-03-01 17:00:00-05:00", False, datetime(2027, 3, 1, 21, tzinfo=UTC), 0),
        (PER_DAY + "2027-03-01 17:00:00-05:00", False, datetime(2027, 3, 1, 21), 0.1),
    ],
)
def test_late_share(policy, marked, time, share):
    rubric = parse(f"{RUBRIC}{policy}\n")
    stored = Rubric.model_validate_json(rubric.model_dump_json(exclude_unset=True))
    assert stored == rubric
    assert rubric.late_share(marked, time) == pytest.approx(share)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.integers() | st.text(), inner),
    max_leaves=5,
)


def loads_or_explains(content):
    try:
        assert parse_rubric(content, "any.yaml").max_score > 0
    except InputError as error:
        assert "any.yaml" in str(error)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.data())
def test_any_value_anywhere_gives_a_rubric_or_an_error(data):
    document = copy.deepcopy(yaml.safe_load(RUBRIC)) | {"due": None, "late_penalty": None}
    entry = data.draw(st.sampled_from([document, document["data"], *document["criteria"]]))
    entry[data.draw(st.sampled_from(sorted(entry)))] = data.draw(VALUES)
    loads_or_explains(yaml.safe_dump(document).encode("utf-8"))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.integers(0, len(RUBRIC)),
    st.binary(max_size=6) | st.text("[]{}&*!?:-<=|>\"'\\U%0x_ \n", max_size=8).map(str.encode),
)
def test_any_damage_gives_a_rubric_or_an_error(at, junk):
    loads_or_explains(RUBRIC[:at].encode() + junk + RUBRIC[at:].encode())


def test_own_course_comes_before_the_built_ins(tmp_path, monkeypatch):
    (tmp_path / "rubrics").mkdir()
    (tmp_path / "rubrics/insurance.yaml").write_text(RUBRIC, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert find_assignment("insurance").rubric.title == "Prices of homes"
    assert {"homes", "hits", "cancer"} <= {each.rubric.name for each in list_assignments()}
    with pytest.raises(InputError, match=r"no assignment named 'hit'.*hits"):
        find_assignment("hit")
    with pytest.raises(InputError, match="no rubric file"):
        find_assignment("rubrics/none.yaml")


def test_an_edited_copy_keeps_the_built_in_starter(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_bytes((builtin_course() / "rubrics/insurance.yaml").read_bytes())
    assert find_assignment(path).starter == find_assignment("insurance").starter is not None


def test_requirements_file_must_exist(tmp_path):
    path = tmp_path / "homes.yaml"
    path.write_text(RUBRIC + "requirements: pins.txt\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"requirements: there is no pins\.txt"):
        find_assignment(path)
    (tmp_path / "pins.txt").touch()
    assert find_assignment(path).requirements == tmp_path / "pins.txt"

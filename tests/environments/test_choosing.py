"""Which sets a notebook is tried on, and which run is kept. The runs here are made up."""

from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.environments.choosing import furthest_run
from grader.environments.installing import Unavailable
from grader.environments.library_sets import library_sets, likeliest_first
from grader.evidence.errors import explain_errors
from grader.execution.run import CellError, Libraries, Run
from grader.intake.notebook import Cell, Notebook, notebook_json
from grader.intake.reading import read_notebook

USUAL = {"python": "3.11.7", "pandas": "3.1.2", "scikit-learn": "1.9.1", "seaborn": "0.13.2"}
SHOWN = {"output_type": "stream", "name": "stdout", "text": "done"}
SQUARED = "TypeError: got an unexpected keyword argument 'squared'"
TEXT = "ValueError: could not convert string to float: 'f'"


def notebook(*sources, saved=None, python=""):
    outputs = [saved] if saved else []
    cells = [
        Cell(number=i, kind="code", source=s, outputs=outputs) for i, s in enumerate(sources, 1)
    ]
    return Notebook(name="work.ipynb", cells=cells, python=python)


def error(text, cell=1, line=1, kind="exception"):
    name, _, message = text.partition(": ")
    return CellError(cell=cell, kind=kind, name=name, message=message, line=line)


def choose(work, errors_on):
    """The kept run and the sets that were tried. `errors_on` gives a set's errors."""
    tried = []

    def run_on(name):
        tried.append(name)
        versions = library_sets()[name].versions if name else USUAL
        cells = [cell.model_copy(update={"outputs": [SHOWN]}) for cell in work.cells]
        libraries = Libraries(library_set=name)
        return Run(cells=cells, errors=errors_on(name), versions=versions, libraries=libraries)

    return furthest_run(work, run_on), tried[1:]


def test_a_notebook_that_runs_is_run_once():
    run, tried = choose(notebook("x = 1"), lambda name: [])
    assert (tried, run.to_modernise, run.other_runs) == ([], [], [])


def test_a_removed_call_goes_to_the_set_that_has_it_and_earns_advice():
    work = notebook("mean_squared_error(a, b, squared=False)")
    run, tried = choose(work, lambda name: [] if "2020" < name < "2025" else [error(SQUARED)])
    assert (tried, run.libraries.library_set, run.errors) == (["2024"], "2024", [])
    assert "root_mean_squared_error" in run.to_modernise[0].message


def test_a_line_that_still_fails_in_another_way_earns_no_advice():
    work = notebook("mean_squared_error(a, b, squared=False)", "model.predict(a)")
    usual = [error(SQUARED), error("AttributeError: odd", cell=2)]
    run, _ = choose(work, lambda name: [error("ValueError: odd", cell=2)] if name else usual)
    assert [note.cell for note in run.to_modernise] == [1]


@pytest.mark.parametrize(
    ("python", "first"), [("3.7.4", "2021"), ("3.10.12", "2023"), ("", "2024")]
)
def test_a_saved_success_is_reason_enough_and_the_metadata_gives_the_order(python, first):
    work = notebook("model.odd()", saved=SHOWN, python=python)
    odd = error("RuntimeError: odd").model_copy(update={"in_library": True})
    run, tried = choose(work, lambda name: [] if name else [odd])
    assert (tried, run.errors) == ([first], [])
    assert run.to_modernise[0].message.endswith("it stops with RuntimeError: odd")


@pytest.mark.parametrize(
    ("count", "others", "retried"), [(1, [SHOWN], True), (None, [SHOWN], False), (1, [], False)]
)
def test_a_cell_that_was_run_and_shows_nothing_worked_unless_outputs_were_cleared(
    count, others, retried
):
    cells = [
        {"cell_type": "code", "source": "tables[0].odd()", "execution_count": count},
        {"cell_type": "code", "source": "print('done')", "outputs": others},
    ]
    work = read_notebook(notebook_json(cells).encode(), "work.ipynb")
    run, _ = choose(work, lambda name: [] if name else [error("RuntimeError: odd")])
    assert (run.errors == []) == retried


def test_the_oldest_year_that_an_error_needs_comes_first():
    errors = ["scikit-learn 1.6 removed squared", "Since seaborn 0.12, x and y must be named"]
    assert likeliest_first(errors, notebook(python="3.12"))[0].name == "2022"


def test_sets_that_an_earlier_error_rules_out_come_last():
    order = likeliest_first(["pandas 2 removed append()"], notebook())
    assert [each.name for each in order[:4]] == ["2023", "2022", "2021", "2020"]


@pytest.mark.parametrize("python", ["", "3.12.1"])
def test_a_saved_figure_dates_the_notebook(python):
    start = b"\x89PNG\r\n" + bytes(60) + b"tEXtSoftware\0matplotlib version3.2.2, " + bytes(200)
    figure = {"output_type": "display_data", "data": {"image/png": b64encode(start).decode()}}
    work = notebook("plot()", saved=figure, python=python)
    run, tried = choose(work, lambda name: [] if name == "2021" else [error("ValueError: odd")])
    assert (tried, run.errors) == (["2021"], [])


@pytest.mark.parametrize(
    ("code", "text", "with_outputs"),
    [
        ("prnt(1)", "NameError: name 'prnt' is not defined", 0),
        ("x = (", "SyntaxError: '(' was never closed", 0),
        ("open('a')", "FileNotFoundError: 'a'", 0),
        ("df.haed()", "AttributeError: 'DataFrame' object has no attribute 'haed'", 1),
        ("df['chargs']", "KeyError: 'chargs'", 3),
    ],
)
@pytest.mark.parametrize("saved", [None, SHOWN])
def test_a_typo_is_not_tried_on_every_set_and_stays_the_students(code, text, with_outputs, saved):
    work = notebook(code, saved=saved)
    run, tried = choose(work, lambda name: [error(text)])
    assert len(tried) == (with_outputs if saved else 0)
    assert run.libraries == Libraries()
    assert [each.environment for each in explain_errors(run, work)] == [False]


def test_an_error_that_the_student_saw_is_not_retried():
    saved = {"output_type": "error", "ename": "TypeError", "evalue": SQUARED}
    assert choose(notebook("f(squared=False)", saved=saved), lambda name: [error(SQUARED)])[1] == []


def test_an_error_that_older_pandas_shares_is_not_blamed_on_the_newer():
    work = notebook("text = [c for c in df if df[c].dtype == 'object']", "fit(df, text)")
    run, tried = choose(work, lambda name: [error(TEXT, cell=2)])
    assert len(tried) == 1
    assert [each.environment for each in explain_errors(run, work)] == [False]


@pytest.mark.parametrize(
    "code",
    ["text = df.columns[df.dtypes == 'object']", "df['age'].fillna(0, inplace=True)"],
)
def test_code_that_newer_pandas_silently_ignores_runs_on_older_unless_written_on_it(code):
    run, _ = choose(notebook(code), lambda name: [])
    assert run.versions["pandas"] < "3"
    assert "pandas 3" in run.to_modernise[0].message
    on_three = SHOWN | {"text": "dtypes: float64(2), str(3)"}
    assert choose(notebook(code, saved=on_three), lambda name: [])[1] == []


def test_a_line_that_only_the_kept_set_breaks_is_not_the_students():
    work = notebook("f(squared=False)\na = 1\nb = 2", "print([][0])")
    broken = error("IndexError: list index out of range", cell=2)
    run, tried = choose(work, lambda name: [broken] if name else [error(SQUARED)])
    assert (run.errors, len(tried)) == ([broken], len(library_sets()))
    assert explain_errors(run, work)[0].environment


def test_a_run_that_reaches_the_time_limit_is_repeated_only_for_another_cause_and_once():
    work = notebook("f(squared=False)", "while True: pass", saved=SHOWN)
    slow = error(": Stopped.", cell=2, kind="timeout")
    assert choose(work, lambda name: [slow])[1] == []
    assert len(choose(work, lambda name: [error(SQUARED), slow])[1]) == 1


def test_a_set_that_cannot_be_built_matters_only_if_no_other_cures_the_error():
    def errors_on(name, built):
        if name and name not in built:
            raise Unavailable("Offline.")
        return [] if name else [error(SQUARED)]

    work = notebook("f(squared=False)")
    assert choose(work, lambda name: errors_on(name, []))[0].not_installed == "Offline."
    assert choose(work, lambda name: errors_on(name, ["2022"]))[0].not_installed == ""


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.fixed_dictionaries({name: st.integers(1, 4) for name in ["", *library_sets()]}))
def test_no_set_gets_further_than_the_one_that_is_kept(stops_at):
    work = notebook("\n".join(["f(squared=False)"] * 3))
    run, tried = choose(
        work, lambda name: [error(SQUARED, line=stops_at[name])][: 4 - stops_at[name]]
    )
    assert stops_at[run.libraries.library_set] == max(stops_at.values())
    assert len(tried) == len(set(tried))

"""Errors, output and whatever would wait for a person."""

import json

import pytest

from tests.execution.jobs import errors, pictures, printed


def test_cells_count_from_one_and_run_on_after_an_error(execute):
    run = execute("""
        # %% md
        A title
        # %%
        def divide(a):
            return a / 0
        # %%
        x = 1
        divide(x)
        print("not reached")
        # %%
        print(x)
    """)
    assert [(e.cell, e.kind, e.name, e.line) for e in run.errors] == [
        (3, "exception", "ZeroDivisionError", 2)
    ]
    assert printed(run) == "1"
    assert run.cells[2].outputs[0]["traceback"][0] == "Line 2: divide(x)"
    assert {"python", "pandas", "scikit-learn"} <= set(run.versions)


def test_a_traceback_goes_down_to_the_students_own_failing_line(execute):
    helper = b"import json\ndef read(text):\n    return json.loads(text)\n"
    deeper = "def deeper(n):\n    return deeper(n - 1) if n else helper.read('?')"
    run = execute(["import helper", deeper, "x = 1\ndeeper(50)"], {"helper.py": helper})
    assert run.cells[2].outputs[0]["traceback"][:-1] == [
        "Line 2: deeper(50)",
        "Cell 2, line 2, in deeper: return deeper(n - 1) if n else helper.read('?')",
        "helper.py, line 3, in read: return json.loads(text)",
    ]


def test_a_failed_import_costs_only_its_own_name(execute):
    run = execute("""
        import no_such_package, json
        from math import sqrt, no_such_name, pi
        from no_such_package.part import a, b
        print(json.dumps(sqrt(4)), round(pi))
    """)
    assert printed(run) == "2.0 3"
    assert [(e.name, e.line, e.continued) for e in run.errors] == [
        ("ModuleNotFoundError", 1, True),
        ("ImportError", 2, True),
        ("ModuleNotFoundError", 3, True),
    ]


def test_an_import_that_the_student_guards_is_theirs(execute):
    run = execute("""
        from __future__ import annotations
        try:
            import no_such_package
        except ImportError:
            print("absent")
    """)
    assert (printed(run), run.errors) == ("absent", [])


def test_lines_are_those_that_the_student_wrote(execute):
    run = execute(
        [
            "\n\nx = 1\n1 / 0",
            "\n%%time\nx = 1\n1 / 0",
            "%%capture\nx = 1\n1 / 0",
            "x = 1\n%time 1 / 0",
            "\nx = 1\nx = = 2",
            "!echo hello\n%no_such_magic",
        ]
    )
    assert [(e.cell, e.line) for e in run.errors] == list(enumerate([4, 4, 3, 2, 3, 2], 1))


@pytest.mark.parametrize(
    "sabotage",
    [
        "get_ipython().showtraceback = lambda *a, **k: None",
        "type(get_ipython()).showtraceback = lambda *a, **k: None",
        "get_ipython().showtraceback = None",
        "get_ipython().set_custom_exc((Exception,), lambda *a, **k: None)",
        "import sys; sys.stdout = open('log', 'w'); sys.stdout.close()",
        "import sys; sys.stdout.close(); sys.stderr = None",
        "%reset -f",
    ],
)
def test_an_error_is_seen_whatever_the_notebook_replaces(execute, sabotage):
    run = execute([sabotage, "1 / 0", "2 + 2"], cell_seconds=20)
    assert errors(run) == [(2, "ZeroDivisionError")]
    assert run.cells[2].outputs[0]["data"] == {"text/plain": "4"}


def test_odd_errors_and_text_do_no_harm(execute):
    run = execute(
        [
            "class Odd(Exception):\n    def __str__(self): raise ValueError\nraise Odd",
            "print('a\\ud800'); raise ValueError('\\ud800' * 10**6)",
            "import sys; sys.exit(1)",
            "def f(): f()\nf()",
            "display({'text/plain': 5, 'image/png': []}, raw=True)",
            "import asyncio; await asyncio.sleep(0); print('\u201cdone\u201d')",
        ]
    )
    assert errors(run) == [(1, "Odd"), (2, "ValueError"), (3, "SystemExit"), (4, "RecursionError")]
    assert printed(run) == "a?\n\u201cdone\u201d"
    assert len(run.model_dump_json(exclude={"trace"})) < 20_000


def test_settings_in_context_variables_last_from_cell_to_cell(execute):
    setting = "import decimal, numpy as np; np.set_printoptions(precision=2)"
    shown = "print(np.array([1 / 3]), decimal.Decimal(1) / 3)"
    run = execute([setting, "decimal.setcontext(decimal.Context(prec=3))", shown])
    assert printed(run) == "[0.33] 0.333"


def test_input_fails_at_once(execute):
    run = execute(["input('Age? ')", "import getpass; getpass.getpass()"])
    assert errors(run) == [(1, "StdinNotImplementedError"), (2, "StdinNotImplementedError")]
    assert "nobody is there" in run.errors[0].message


def test_a_warning_is_no_error(execute):
    run = execute("import sys, warnings; warnings.warn('careful'); print('x', file=sys.stderr)")
    assert run.errors == []
    assert "careful" in run.cells[0].outputs[0]["text"]


def test_printing_and_logs_keep_the_order_in_which_they_were_written(execute):
    run = execute("import logging; print('a'); logging.error('b'); print('c'); logging.error('d')")
    assert [output["text"][-2] for output in run.cells[0].outputs] == list("abcd")


def test_many_flushed_dots_leave_room_for_a_conclusion(execute):
    dots = "for _ in range(10_500): print('.', end='', flush=True)"
    assert printed(execute([dots, dots, "print('The forest is best.')"])).endswith("is best.")


def test_figures_stay_inline_whatever_backend_is_asked_for(execute):
    run = execute("""
        import matplotlib
        matplotlib.use("TkAgg")
        import matplotlib.pyplot as plt
        plt.plot([1, 2]); plt.show()
        # %%
        %matplotlib qt
        plt.plot([1, 2]);
    """)
    assert (run.errors, pictures(run)) == ([], 2)


def test_a_window_never_waits(execute):
    pytest.importorskip("tkinter")
    assert errors(execute("import tkinter; tkinter.Tk().mainloop()")) == [(1, "TclError")]


def test_a_widget_never_waits(execute):
    run = execute("import ipywidgets; ipywidgets.interact(lambda x: print('got', x), x=3);")
    if (1, "ModuleNotFoundError") in errors(run):
        pytest.skip("needs ipywidgets")
    assert (run.errors, printed(run)) == ([], "got 3")


def test_plotly_opens_nothing_and_stays_small(execute):
    pytest.importorskip("plotly")
    run = execute("""
        import plotly.graph_objects as go, plotly.io as pio, plotly.offline as offline
        offline.init_notebook_mode()
        pio.renderers.default = "browser"
        figure = go.Figure(go.Bar(y=list(range(5000))))
        figure.show()
        figure.show(renderer="colab")
        offline.iplot(figure)
        figure
    """)
    shown = json.dumps(run.cells[0].outputs)
    assert run.errors == []
    assert shown.count("Plotly figure: bar") == 4
    assert shown.count("application/vnd.plotly.v1+json") == 4
    assert len(shown) < 200_000, "the figures' numbers, and none of Plotly's script"


def test_long_output_keeps_both_ends(execute):
    run = execute(
        [
            "for i in range(100_000): print(i)",
            "print('start' + 'x' * 10**7 + 'end')",
            "'start' + 'x' * 10**6 + 'end'",
            "'x' * 10**7",
            "from IPython.display import Image\n"
            "Image(b'\\x89PNG\\r\\n\\x1a\\n' + bytes(2_500_000))",
            "print('still here')",
        ]
    )
    assert printed(run, 1).startswith("0\n1\n") and printed(run, 1).endswith("\n99999")
    assert printed(run, 2).startswith("start") and printed(run, 2).endswith("end")
    assert run.cells[2].outputs[0]["data"]["text/plain"].endswith("end'")
    assert "too large" in run.cells[3].outputs[0]["data"]["text/plain"]
    assert printed(run, 6) == "still here"
    assert len(json.dumps([cell.outputs for cell in run.cells])) < 200_000


def test_cleared_and_updated_output_shows_as_in_jupyter(execute):
    run = execute("""
        from IPython.display import clear_output
        handle = display("old", display_id=True)
        # %%
        for step in range(3):
            clear_output(wait=True)
            print(step)
        handle.update("new")
    """)
    assert run.cells[0].outputs[0]["data"] == {"text/plain": "'new'"}
    assert printed(run) == "2"


def test_the_notebook_as_a_whole_has_an_output_budget(execute, monkeypatch):
    monkeypatch.setattr("grader.execution.bounds.DISPLAY_BYTES", 5000)
    monkeypatch.setattr("grader.execution.bounds.TEXT_BYTES", 5000)
    run = execute(["for i in range(1500): display(i)", *["print('x' * 2000)"] * 20])
    assert len(json.dumps([cell.outputs for cell in run.cells])) < 12_000
    assert "left out" in run.cells[-1].outputs[0]["text"]


def test_a_students_module_is_importable_and_theirs(execute):
    text = "import helper; from tools.more import extra; print(helper.name, extra)"
    for name in ("first", "second"):
        files = {"helper.py": f"name = {name!r}".encode(), "tools/more.py": b"extra = 1"}
        assert printed(execute(text, files)) == f"{name} 1"


def test_ordinary_work_runs(execute):
    run = execute("""
        %%time
        import joblib, pathlib, shutil, tempfile, os
        from sklearn.ensemble import RandomForestClassifier
        model = RandomForestClassifier(3, n_jobs=-1).fit([[0], [1]], [0, 1])
        joblib.dump(model, "model.pkl")
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile() as file:
            shutil.copy2("model.pkl", folder)
            shutil.move(os.path.join(folder, "model.pkl"), "moved.pkl")
        assert joblib.load("moved.pkl").n_estimators == 3
        # %%
        name = "moved"
        !ls {name}*
        listed = !ls
        print(listed)
        # %%
        import multiprocessing, concurrent.futures
        with multiprocessing.Pool(2) as pool:
            print(pool.map(abs, [-1, -2]))
        with concurrent.futures.ProcessPoolExecutor(2) as pool:
            print(list(pool.map(abs, [-3])))
    """)
    assert (run.errors, run.notes) == ([], [])
    assert printed(run, 2) == "moved.pkl\n['insurance.csv', 'model.pkl', 'moved.pkl']"
    assert printed(run, 3) == "[1, 2]\n[3]"

"""Whatever a kernel sends, what is kept is a valid notebook's output."""

import contextlib

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.execution.client import MALFORMED
from grader.execution.outputs import Outputs

KINDS = ["stream", "error", "display_data", "execute_result", "update_display_data", "clear_output"]
TEXT = st.text(max_size=3) | st.just("\ud800")
JUNK = st.none() | st.integers() | TEXT | st.lists(TEXT | st.none(), max_size=2)
CONTENT = st.fixed_dictionaries(
    {
        **dict.fromkeys(["name", "text", "ename", "evalue", "traceback", "wait"], TEXT | JUNK),
        "data": st.dictionaries(st.sampled_from(["text/plain", "image/png", "a/b"]), JUNK) | JUNK,
        "transient": st.fixed_dictionaries({"display_id": JUNK}) | JUNK,
    }
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(KINDS), CONTENT), max_size=8))
def test_any_messages_give_valid_outputs(messages):
    outputs = Outputs()
    for kind, content in messages:
        with contextlib.suppress(*MALFORMED):
            outputs.add(0, kind, content)
    cell = nbformat.v4.new_code_cell(outputs=nbformat.from_dict(outputs.of(0)))
    notebook = nbformat.v4.new_notebook(cells=[cell])
    nbformat.validate(notebook)
    assert nbformat.reads(nbformat.writes(notebook).encode(), 4).cells[0].outputs == cell.outputs


def test_charts_and_formulas_survive_the_run(execute):
    pytest.importorskip("altair")
    run = execute("""
        import altair as alt, pandas as pd
        from IPython.display import Math, display
        display(Math(r"\\sqrt{2}"))
        alt.Chart(pd.DataFrame({"a": [41, 42]})).mark_bar().encode(x="a")
    """)
    formula, chart = (output["data"] for output in run.cells[0].outputs)
    assert "sqrt" in formula["text/latex"]
    assert '{"a": 42}' in chart["application/vnd.vegalite.v5+json"]

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake import limits
from grader.intake.reading import Unreadable, read_notebook

SOURCE = "print('it\N{RIGHT SINGLE QUOTATION MARK}s')\nx = 1"
STREAM = {"output_type": "stream", "name": "stdout", "text": "one\ntwo"}
MESSY = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "forbidden": True,
    "metadata": {"kernelspec": {"name": "conda-root-py"}, "widgets": {}},
    "cells": [
        {"cell_type": "markdown", "id": "a", "source": "Hello", "outputs": [STREAM]},
        {
            "cell_type": "code",
            "id": "a",
            "source": SOURCE.splitlines(keepends=True),
            "outputs": [STREAM | {"text": ["one\n", "two"], "metadata": {}}],
        },
        {"cell_type": "code", "id": None, "source": None, "outputs": None},
    ],
}
TEXT = json.dumps(MESSY, ensure_ascii=False, indent=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_schema_faults_and_encodings_do_no_harm(encoding):
    cells = read_notebook(TEXT.encode(encoding), "hw.ipynb").cells
    assert [(cell.number, cell.kind, cell.source, cell.outputs) for cell in cells] == [
        (1, "markdown", "Hello", []),
        (2, "code", SOURCE, [STREAM]),
        (3, "code", "", []),
    ]


def test_format_3():
    output = {"output_type": "pyout", "text": ["0.", "8"]}
    cells = [
        {"cell_type": "heading", "level": 1, "source": ["Results"]},
        {"cell_type": "code", "input": ["r2"], "outputs": [output]},
    ]
    content = json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}).encode()
    heading, code = read_notebook(content, "old.ipynb").cells
    assert (heading.kind, heading.source, code.source) == ("markdown", "# Results", "r2")
    assert code.outputs[0]["output_type"] == "execute_result"
    assert code.outputs[0]["data"] == {"text/plain": "0.8"}


CAUSES = {
    "web page": "\n<!DOCTYPE html><html></html>",
    "is empty": " \n",
    "cut off": TEXT[:200],
    "merge-conflict": TEXT.replace(' "cells"', '<<<<<<< HEAD\n=======\n>>>>>>> main\n "cells"'),
    "Git LFS": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
    "PDF": "%PDF-1.7\n",
    "Python script": "# hw\nimport pandas as pd\n",
    "damaged at line 2": TEXT.replace('"nbformat":', "nbformat:"),
    "has no cells": "[1, 2]",
    "cell 1 is not a cell": '{"cells": [1]}',
    "nested deeper": "[" * 100_000,
    "limit of 100 levels": '{"cells": [], "a": ' + "[" * 200 + "]" * 200 + "}",
    "5,001 cells": json.dumps({"cells": [{}] * (limits.CELLS + 1)}),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_unreadable_names_the_cause(cause):
    with pytest.raises(Unreadable, match=f"^hw.ipynb .*{cause}"):
        read_notebook(CAUSES[cause].encode(), "hw.ipynb")


def test_a_file_cut_anywhere_is_called_cut_off():
    content = TEXT.encode()
    for end in range(1, len(content)):
        with pytest.raises(Unreadable, match="cut off"):
            read_notebook(content[:end], "hw.ipynb")


@pytest.mark.parametrize("limit", ["NOTEBOOK_BYTES", "NOTEBOOK_VALUES", "SOURCE_CHARACTERS"])
def test_size_limits(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(Unreadable, match="limit"):
        read_notebook(TEXT.encode(), "hw.ipynb")


WORDS = st.sampled_from(["code", "markdown", "stream", "error", "pyout", "display_data", "\ud83d"])
KEYS = st.sampled_from(["text", "data", "traceback", "text/plain", "\ud83d"])
JUNK = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)
OUTPUT = st.fixed_dictionaries({"output_type": WORDS}, optional={"data": JUNK, "text": JUNK})
CELL = st.fixed_dictionaries(
    {}, optional={"cell_type": JUNK, "source": JUNK, "outputs": JUNK | st.lists(OUTPUT, max_size=2)}
)
DOCUMENT = JUNK | st.fixed_dictionaries({"cells": st.lists(CELL, max_size=3) | JUNK})


@settings(derandomize=True, deadline=None, max_examples=250)
@given(st.binary(max_size=30) | DOCUMENT.map(lambda document: json.dumps(document).encode()))
def test_any_input_gives_a_storable_notebook_or_a_cause(content):
    try:
        notebook = read_notebook(content, "hw.ipynb")
    except Unreadable as error:
        assert str(error).startswith("hw.ipynb ")
    else:
        assert notebook.model_validate_json(notebook.model_dump_json()) == notebook

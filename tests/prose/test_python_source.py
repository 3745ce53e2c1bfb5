"""The lexer for cells, and the reader of their outputs."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.evidence.text import Text, output_text
from grader.intake.python_source import parse, segments, without_comments, without_magics
from tests.prose.writing import code, numbered


@settings(derandomize=True, deadline=None)
@given(st.text("ab#'\"\\\n %!f=", max_size=40))
def test_nothing_is_lost_and_lines_keep_their_numbers(source):
    assert "".join(segment.source for segment in segments(source)) == source
    assert without_magics(without_comments(source)).count("\n") == source.count("\n")


def test_a_hash_in_a_string_is_no_comment():
    assert without_comments('a = """\n# kept\n"""  # gone') == 'a = """\n# kept\n"""  '


def test_a_cell_with_magics_parses():
    tree = parse("%%time\nif a:\n    !ls\n%time b = (1\n!= 2)")
    assert ast.unparse(tree) == "pass\nif a:\n    pass\nb = 1 != 2"
    assert parse("a = (") is None


def test_a_number_printed_in_two_pieces_is_one_number():
    cell = code("f()", "R2 0.8")
    cell.outputs += code("", "61\n").outputs + code("", "a warning\n", "stderr").outputs
    assert output_text(cell) == "R2 0.861"
    assert output_text(cell, stderr=True) == "R2 0.861\na warning"


def test_unprinted_numbers_are_shown_and_typed_ones_are_not():
    text = Text(numbered(code("print(0.25, a)", "0.25 0.5")), [(1, "b = 0.75")])
    assert text.shown(1).values.tolist() == [0.75, 0.5]

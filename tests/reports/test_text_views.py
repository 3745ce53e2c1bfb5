import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from grader.evidence.explained_error import ExplainedError
from grader.reports.markdown import render_markdown
from grader.reports.terminal import print_class, print_result
from grader.results.result import Flag, Observed
from tests.reports.samples import FIRST_LINES, criterion, model, result, ungraded


def on_screen(show, *arguments, encoding="utf-8", width=80):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    show(*arguments, Console(file=stream, width=width, color_system=None))
    stream.seek(0)
    return stream.read()


def saying(text):
    """A result with this text wherever a student's own can end up."""
    fields = {"message": text, "hint": text, "remarks": [text], "cells": [1, 2, 3]}
    error = ExplainedError(cell=1, kind="exception", message=text, explanation=text, package=text)
    return result(
        "ada",
        [criterion(f"c{n}", 0, 5, **fields) for n in range(18)],
        notebook=text,
        errors=[error] * 3,
        notes=[text],
        flags=[Flag(kind="environment", message=text)],
        observed=Observed(models=[model("svm", 0.5, estimator=text)]),
        practice_data=True,
        late_penalty=1,
    )


def test_the_terminal_leads_with_the_score_and_the_next_fix():
    lines = on_screen(print_result, result(), FIRST_LINES).splitlines()
    assert lines[:6] == [
        "ada.ipynb: 10 / 20 (sample, 1 of 3 criteria passed)",
        "",
        "Fix next: Leakage (5 points)",
        "  Seen for leakage.",
        "  Cell 2: scaled = scale(table)",
        "  Try: Split first.",
    ]
    assert "  0.812 Support vector machine (par 0.850)" in lines


def test_the_worst_result_and_the_largest_class_fit_one_screen():
    worst = saying("a long message " * 200)
    for text in (
        on_screen(print_result, worst, dict.fromkeys((1, 2, 3), "x" * 80)),
        on_screen(print_class, [worst] * 300),
    ):
        assert len(text.splitlines()) <= 22
        assert max(map(len, text.splitlines())) <= 80
        assert "more" in text


def test_a_terminal_without_unicode_gets_the_result():
    assert "0.812" in on_screen(print_result, result("zoë"), FIRST_LINES, encoding="ascii")


def test_markup_is_printed_as_it_was_written():
    text = "[bold]x[/nothing] :smile:"
    assert text in on_screen(print_result, saying(text), {})


def test_markdown_has_the_score_the_fix_and_every_criterion():
    text = render_markdown(result(), FIRST_LINES)
    assert text.startswith("# Score: 10 / 20")
    assert "See cell 2 (`scaled = scale(table)`). **Try:** Split first." in text
    assert "| Runs | ✓ Passed | 5 / 5 | Seen for runs. |" in text
    assert "| 0.812 | 0.850 |" in text


@pytest.mark.parametrize(
    "view", [render_markdown, lambda *arguments: on_screen(print_result, *arguments)]
)
def test_no_view_for_students_shows_a_flag_or_invents_a_score(view):
    assert "zebedee" not in view(result(flags=[Flag(kind="similar", message="zebedee")]), {})
    text = view(ungraded("ada", "unreadable"), {})
    assert "no score" in text and "The file is a web page." in text


PIECES = st.sampled_from(
    [
        *("\x1b[2J", "\x1b]0;x\x07", "\x9b", "\r", "\n", "\n::error::x", ":", "##[", "\u202e"),
        *("[a](b)", "![a](b)", "<img src=x>", "<http://a>", "`", "``", "|", "\\", "**", "# "),
        *("[link=a]", "&lt;", "~~", " ", "word " * 7),
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=8).map("".join)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(TEXTS, st.integers(40, 100))
def test_no_text_commands_a_terminal_or_a_ci_runner(text, width):
    printed = on_screen(print_result, saying(text), {1: text}, width=width)
    printed += on_screen(print_class, [saying(text)], width=width)
    printed += render_markdown(saying(text), {1: text})
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|##\[", printed)
    assert not re.search(r"^\s*::[a-z]", printed, re.MULTILINE)


def structure(text):
    markdown = render_markdown(saying(f"a{text}a"), {1: text})
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return [tag for tag in re.findall(r"<(\w+)", html) if tag != "code"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(TEXTS)
def test_no_text_changes_the_structure_of_the_markdown(text):
    assert structure(text) == structure("plain")


@pytest.mark.parametrize("message", ["Cell 2 failed: KeyError: 'Age'.", "Something else."])
def test_the_terminal_gives_the_first_error_once(message):
    failed = [criterion("runs", 0, 5, message=message, cells=[2])]
    error = ExplainedError(cell=2, kind="exception", message="KeyError: 'Age'")
    text = on_screen(print_result, result(criteria=failed, errors=[error]), FIRST_LINES)
    assert text.count("KeyError: 'Age'") == 1

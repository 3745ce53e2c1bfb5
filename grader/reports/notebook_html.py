"""A notebook as it ran, as HTML that is safe to put into any page."""

import base64
import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape
from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Token

from grader.evidence.text import joined_streams
from grader.intake.notebook import Cell
from grader.reports.sanitise import clean_html, clean_markdown
from grader.reports.text import both_ends, printable

MAX_TEXT = 10_000
"""Characters shown of one output."""
MAX_SOURCE = 30_000
"""Characters shown of one cell's source."""
MAX_MARKUP = 300_000
MAX_PICTURE = 2_000_000
MAX_OUTPUTS = 8_000_000
"""Characters of HTML for all outputs. Past it only errors are shown, so a report stays small."""
MAX_SOURCES = 300_000
"""Characters of source that are formatted. Cells past it show their beginning, as plain text."""

_STYLES = {
    Token.Comment: "c",
    Token.Keyword: "k",
    Token.Operator.Word: "k",
    Token.String: "s",
    Token.Number: "m",
}
_PASTED_PICTURE = re.compile(r"data:image/\w+;base64,[A-Za-z0-9+/=]{1000,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+", re.ASCII)
_INTERACTIVE = "An interactive output, which this page cannot show."


def render_notebook(cells: list[Cell]) -> str:
    """Sanitised HTML with an anchor `cell-N` for each cell. It does not depend on the marks."""
    parts = []
    source_room, output_room = MAX_SOURCES, MAX_OUTPUTS
    for cell in cells:
        body = [_source(cell) if source_room > 0 else _text(cell.first_line + " ...", "code")]
        source_room -= min(len(cell.source), MAX_SOURCE)
        for output in joined_streams(cell.outputs):
            if output_room > 0 or output.get("output_type") == "error":
                body.append(_output(output, cell.number))
                output_room -= len(body[-1])
            elif body[-1] != (notice := _left_out("More output than a report can hold.")):
                body.append(notice)
        parts.append(
            f'<section class="cell" id="cell-{cell.number}">'
            f'<span class="number" title="Cell {cell.number}">{cell.number}</span>'
            f'<section class="body">{"".join(body)}</section></section>'
        )
    return "\n".join(parts)


def _source(cell: Cell) -> str:
    if cell.kind == "code":
        return f'<pre class="code">{_highlighted(both_ends(cell.source, MAX_SOURCE))}</pre>'
    source = both_ends(_PASTED_PICTURE.sub("", cell.source), MAX_SOURCE)
    html = clean_markdown(source) if cell.kind == "markdown" else None
    return _text(source, "output") if html is None else f'<section class="prose">{html}</section>'


@lru_cache(maxsize=1024)  # A class shares many cells.
def _highlighted(code: str) -> str:
    code = printable(code)
    if any(len(line) > 1000 for line in code.splitlines()):  # The lexer is slow on such lines.
        return escape(code)
    parts = []
    for token, text in PythonLexer().get_tokens(code):
        style = _style_of(token)
        parts.append(f'<span class="{style}">{escape(text)}</span>' if style else escape(text))
    return "".join(parts).rstrip("\n")


@lru_cache
def _style_of(token: Any) -> str | None:
    return next((style for kind, style in _STYLES.items() if token in kind), None)


def _output(output: Mapping[str, Any], cell: int) -> str:
    if output.get("output_type") == "error":
        return _error(output)
    if output.get("output_type") == "stream":
        # A progress bar redraws its line after a carriage return.
        lines = (line.rstrip("\r").rpartition("\r")[2] for line in output["text"].split("\n"))
        return _text("\n".join(lines), "output stderr" if output["name"] == "stderr" else "output")
    data = output.get("data")
    if not isinstance(data, Mapping):
        return ""
    texts = {kind: value for kind, value in data.items() if isinstance(value, str)}
    if any(kind.startswith(("application/vnd.plotly", "application/vnd.jupyter")) for kind in data):
        return _picture(texts, cell) or _left_out(_INTERACTIVE)
    return _picture(texts, cell) or _markup(texts) or _text(texts.get("text/plain", ""), "output")


def _error(output: Mapping[str, Any]) -> str:
    headline = _text(f"{output.get('ename', 'Error')}: {output.get('evalue', '')}", "headline")
    frames = output.get("traceback")
    traceback = _text("\n".join(map(str, frames)), "output") if isinstance(frames, list) else ""
    details = traceback and f"<details><summary>Traceback</summary>{traceback}</details>"
    return f'<section class="raised">{headline}{details}</section>'


def _picture(data: Mapping[str, str], cell: int) -> str:
    for kind in ("image/png", "image/jpeg", "image/gif", "image/svg+xml"):
        content = data.get(kind, "")
        if len(content) > MAX_PICTURE:
            return _left_out("A picture that is too large for a report.")
        if kind == "image/svg+xml":  # Inside <img>, an SVG can neither run nor load anything.
            content = base64.b64encode(printable(content).encode("utf-8")).decode("ascii")
        if _BASE64.fullmatch(content):
            address = f"data:{kind};base64,{''.join(content.split())}"
            return f'<img class="plot" alt="A picture from cell {cell}" src="{address}">'
    return ""


def _markup(data: Mapping[str, str]) -> str:
    html, markdown = data.get("text/html", ""), data.get("text/markdown", "")
    # scikit-learn's diagram of an estimator is a jumble without its style sheet.
    if html and len(html) <= MAX_MARKUP and "sk-top-container" not in html:
        clean = clean_html(html)
    else:
        clean = clean_markdown(both_ends(markdown, MAX_SOURCE)) if markdown else None
    return f'<section class="prose rich">{clean}</section>' if clean and clean.strip() else ""


def _text(text: str, style: str) -> str:
    shown = both_ends(printable(text), MAX_TEXT).strip("\n")
    return f'<pre class="{style}">{escape(shown)}</pre>' if shown else ""


def _left_out(what: str) -> str:
    return f'<p class="left-out">{what}</p>'

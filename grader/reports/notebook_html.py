"""A notebook as it ran, as HTML that is safe to put into any page."""

import base64
import re
from collections.abc import Mapping
from functools import lru_cache, partial
from html import escape
from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Token

from grader.evidence.text import joined_streams
from grader.execution.outputs import CHARTS
from grader.intake.notebook import Cell
from grader.reports.charts.stills import Chart, draw_stills
from grader.reports.sanitise import clean_html, clean_latex, clean_markdown
from grader.reports.text import both_ends, printable
from grader.reports.wide_tables import with_printable_tables

MAX_TEXT = 10_000
"""Characters shown of one output."""
MAX_SOURCE = 30_000
"""Characters shown of one cell's source."""
MAX_MARKUP = 300_000
MAX_PICTURE = 2_000_000
MAX_OUTPUTS = 8_000_000
"""Characters of HTML for all outputs. Past it only errors are shown, so a report stays small."""
MAX_ATTACHMENTS = 12_000_000
"""Characters for all the pictures of Markdown cells."""
MAX_SOURCES = 300_000
"""Characters of source that are formatted. Cells past it show their beginning, as plain text."""

_STYLES = {
    Token.Comment: "c",
    Token.Keyword: "k",
    Token.Operator.Word: "k",
    Token.String: "s",
    Token.Number: "m",
}
_PASTED_PICTURE = re.compile(r"data:image/([\w+*-]+);base64,([A-Za-z0-9+/=]+)")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+", re.ASCII)
_CELL_START = re.compile(r'(<section class="cell" id="cell-(\d+)")')
_BODY = '<section class="body">'
_INTERACTIVE = "An interactive output, which this page cannot show."


def render_notebook(cells: list[Cell]) -> str:
    """Sanitised HTML with an anchor `cell-N` for each cell. It does not depend on the marks."""
    parts = []
    source_room, output_room = MAX_SOURCES, MAX_OUTPUTS
    pictures = _MarkdownPictures()
    stills = draw_stills(filter(None, (_chart(each) for cell in cells for each in cell.outputs)))
    for cell in cells:
        whole = source_room > 0
        body = [_source(cell, pictures) if whole else _text(cell.first_line + " ...", "code")]
        source_room -= min(len(cell.source), MAX_SOURCE)
        for output in joined_streams(cell.outputs):
            if output_room > 0 or output.get("output_type") == "error":
                body.append(_output(output, cell.number, stills))
                output_room -= len(body[-1])
            elif body[-1] != (notice := _left_out("More output than a report can hold.")):
                body.append(notice)
        parts.append(
            f'<section class="cell" id="cell-{cell.number}" tabindex="-1">'
            f'<span class="number" title="Cell {cell.number}">{cell.number}</span>'
            f"{_BODY}{''.join(body)}</section></section>"
        )
    return "\n".join(parts)


def cells_in(notebook_html: str) -> dict[int, str]:
    """The HTML of each cell of a rendered notebook, by the cell's number."""
    _, *pieces = _CELL_START.split(notebook_html)
    parts = zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    return {int(number): start + rest for start, number, rest in parts}


def with_preface(cell_html: str, html: str) -> str:
    """A cell with something above its source, where a link to the cell shows it."""
    return cell_html.replace(_BODY, _BODY + html, 1)


class _MarkdownPictures:
    """Hands out attached and pasted pictures while the report has room for them."""

    def __init__(self) -> None:
        self._room = MAX_ATTACHMENTS

    def take(self, pictures: Mapping[str, str], name: str) -> str | None:
        if name not in pictures or len(pictures[name]) > self._room:
            return None
        self._room -= len(pictures[name])
        return pictures[name]


def _source(cell: Cell, pictures: _MarkdownPictures) -> str:
    if cell.kind == "code":
        return f'<pre class="code">{_highlighted(both_ends(cell.source, MAX_SOURCE))}</pre>'
    attached = dict(cell.attachments)

    def attach(pasted: re.Match[str]) -> str:
        name, kind = f"pasted-{pasted.start()}", pasted[1].replace("jpg", "jpeg")
        attached[name] = f"data:image/{kind.replace('*', 'png')};base64,{pasted[2]}"
        return f"attachment:{name}"

    source = both_ends(_PASTED_PICTURE.sub(attach, cell.source), MAX_SOURCE)
    if cell.kind == "markdown":
        html = clean_markdown(source, partial(pictures.take, attached))
        if html is not None:
            return _prose(html, "prose")
    return _text(source, "output")


def _prose(html: str, style: str) -> str:
    scrolls = ' tabindex="0"' * ("<table" in html or "<math" in html or "rich" in style)
    return f'<section class="{style}"{scrolls}>{with_printable_tables(html)}</section>'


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


def _chart(output: Mapping[str, Any]) -> Chart | None:
    data = output.get("data")
    forms = data.items() if isinstance(data, Mapping) else ()
    return next(((k, value) for k, value in forms if k in CHARTS and isinstance(value, str)), None)


def _output(output: Mapping[str, Any], cell: int, stills: Mapping[Chart, str]) -> str:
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
    if (chart := _chart(output)) and chart in stills:
        still = _picture({"image/png": stills[chart]}, cell)
        return still + _left_out("A still of an interactive chart. Its style may differ.")
    if any(kind.startswith((*CHARTS, "application/vnd.jupyter")) for kind in data):
        return _picture(texts, cell) or _left_out(_INTERACTIVE)
    return _picture(texts, cell) or _markup(texts) or _text(texts.get("text/plain", ""), "output")


def _error(output: Mapping[str, Any]) -> str:
    headline = f"{output.get('ename', 'Error')}: {output.get('evalue', '')}"
    frames = output.get("traceback")
    traceback = "\n".join(map(str, frames)) if isinstance(frames, list) else ""
    shown = _text(traceback.removesuffix(headline), "traceback") + _text(headline, "headline")
    return f'<section class="raised">{shown}</section>'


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
    elif markdown:
        clean = clean_markdown(both_ends(markdown, MAX_SOURCE))
    else:
        latex = data.get("text/latex")
        clean = clean_latex(both_ends(latex, MAX_SOURCE)) if latex else None
    return _prose(clean, "prose rich") if clean and clean.strip() else ""


def _text(text: str, style: str) -> str:
    shown = both_ends(printable(text), MAX_TEXT).strip("\n")
    scrolls = ' tabindex="0"' * (style.startswith("output") and len(shown) > 30)
    return f'<pre class="{style}"{scrolls}>{escape(shown)}</pre>' if shown else ""


def _left_out(what: str) -> str:
    return f'<p class="left-out">{what}</p>'

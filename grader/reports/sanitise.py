"""The only way by which a student's HTML, Markdown or LaTeX gets into a page."""

import re
from collections.abc import Callable
from functools import cache, partial
from html import escape, unescape
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt

from grader.reports.mathematics import Formulas
from grader.reports.styles import safe_style, with_table_styles_inline
from grader.reports.text import printable

MAX_TAGS = 8000
"""Parsing nested tags takes quadratic time. The longest default pandas table has under 3,000."""

Attachments = Callable[[str], str | None]
"""Gives the `data:` address of a cell's picture, by its name."""

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TAGS = {
    *("p", "br", "hr", "div", "span", "blockquote", "pre", "code", "kbd", "a", "img"),
    *(*_HEADINGS, "ul", "ol", "li", "dl", "dt", "dd", "center", "font", "details", "summary"),
    *("b", "strong", "i", "em", "u", "s", "del", "sub", "sup", "small", "mark"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
# No class, and ids only with a prefix: otherwise a notebook could pose as a part of the report.
_ATTRIBUTES = {
    "*": {"style", "align"},
    "a": {"href", "id", "name"},
    "font": {"color"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
} | {tag: {"id"} for tag in ("div", "span", *_HEADINGS)}
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,")
_ATTRIBUTE_LIST = r'((?: [a-z]+="[^"]*")*)'
# Every tag is matched whole, so that nothing inside an attribute is taken for one.
_OPENING_TAG = re.compile(rf"<([a-z1-6]+){_ATTRIBUTE_LIST}>")
_MAX_HEADING = 1000


def clean_html(html: str, attachments: Attachments = lambda name: None) -> str | None:
    """HTML that runs nothing and loads nothing, or None if it has too many tags to read."""
    if html.count("<") > MAX_TAGS:
        return None
    clean = nh3.clean(
        with_table_styles_inline(printable(html)),
        tags=_TAGS,
        clean_content_tags={"script", "style", "svg", "button", "noscript", "iframe", "title"},
        attributes=_ATTRIBUTES,
        attribute_filter=partial(_safe_value, attachments),
        url_schemes={"http", "https", "data", "attachment"},
        link_rel="noopener noreferrer nofollow",
    )
    return _OPENING_TAG.sub(_completed, clean) if re.search(r"<(h\d|img)", clean) else clean


def clean_markdown(source: str, attachments: Attachments = lambda name: None) -> str | None:
    formulas = Formulas()
    html = clean_html(_markdown().render(formulas.take_from(printable(source))), attachments)
    return html and formulas.put_into(html)


def clean_latex(source: str) -> str:
    """Text with formulas in it, as `display(Math(...))` and SymPy give."""
    formulas = Formulas()
    return f"<p>{formulas.put_into(escape(formulas.take_from(printable(source))))}</p>"


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _safe_value(attachments: Attachments, tag: str, attribute: str, value: str) -> str | None:
    match attribute:
        case "style":
            return safe_style(value) or None
        case "id" | "name":
            return _anchor(value)
        case "href" if value.startswith("#"):
            return "#" + _anchor(unquote(value))
        case "href":
            return value if _WEB_ADDRESS.match(value) else None
        case "src":
            if value.startswith("attachment:"):
                value = attachments(unquote(value.removeprefix("attachment:"))) or ""
            return value if _PICTURE.match(value) else None
    return value


def _anchor(name: str) -> str:
    """An id from letters and digits alone, as Jupyter, Colab and GitHub differ in the rest."""
    return "nb-" + "".join(filter(str.isalnum, name.casefold()))


def _completed(tag: re.Match[str]) -> str:
    """A heading that links can reach, or a picture that is either described or said to be gone."""
    name, attributes = tag.groups()
    if name in _HEADINGS:
        inside = tag.string[tag.end() : tag.end() + _MAX_HEADING].partition(f"</{name}>")[0]
        words = unescape(re.sub("<[^>]*>", "", inside))
        return f'{tag[0]}<span id="{_anchor(words)}"></span>'
    if name != "img":
        return tag[0]
    given = dict(re.findall(r' ([a-z]+)="([^"]*)"', attributes))
    if "src" in given:
        return tag[0] if "alt" in given else f'<img alt="A picture"{attributes}>'
    called = f" ({escape(unescape(given['alt']))})" if given.get("alt") else ""
    return f'<span class="left-out">A picture{called} that is too large or not in the file.</span>'

"""The only way by which a student's HTML or Markdown gets into a page."""

import re
from functools import cache

import nh3
from markdown_it import MarkdownIt

from grader.reports.text import printable

MAX_TAGS = 8000
"""Parsing nested tags takes quadratic time. The longest default pandas table has under 3,000."""

_TAGS = {
    *("p", "br", "hr", "div", "span", "blockquote", "pre", "code", "kbd", "a", "img"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd"),
    *("b", "strong", "i", "em", "u", "s", "del", "sub", "sup", "small", "mark"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
# No id, class or style: with them a notebook could pose as a part of the report.
_ATTRIBUTES = {
    "*": set(),
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_ADDRESSES = {
    "href": re.compile(r"https?://", re.IGNORECASE),
    "src": re.compile(r"data:image/(png|jpeg|gif|webp);base64,"),
}


def _safe_address(tag: str, attribute: str, value: str) -> str | None:
    allowed = _ADDRESSES.get(attribute)
    return value if allowed is None or allowed.match(value) else None


def clean_html(html: str) -> str | None:
    """HTML that runs nothing and loads nothing, or None if it has too many tags to read."""
    if html.count("<") > MAX_TAGS:
        return None
    return nh3.clean(
        printable(html),
        tags=_TAGS,
        clean_content_tags={"script", "style", "svg", "button", "noscript", "iframe", "title"},
        attributes=_ATTRIBUTES,
        attribute_filter=_safe_address,
        url_schemes={"http", "https", "data"},
        link_rel="noopener noreferrer nofollow",
    )


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def clean_markdown(source: str) -> str | None:
    return clean_html(_markdown().render(printable(source)))

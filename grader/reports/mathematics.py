"""LaTeX in a notebook's text, found as Jupyter finds it and typeset as MathML."""

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

MAX_FORMULA = 5000

_FORMULA = re.compile(
    r"""
    (?P<code>(?<!`)(?P<ticks>`{1,10})(?!`)(?:[^`]|(?!(?P=ticks))`){1,5000}+(?P=ticks) | \\\$)
    | \$\$(?P<block>[^$]{1,5000}+)\$\$
    | \\\\\[(?P<bracketed>.{1,1000}?)\\\\\]
    | \\\\\((?P<parenthesised>.{1,1000}?)\\\\\)
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]{1,20}\*?)\}.{1,5000}?\\end\{(?P=name)\})
    # A dollar sign beside a digit on its outer side is money: "$5 to $10", "5$ or 10$".
    | (?<!\d)\$(?!\d[^$\\]{0,1000}[\s(]\$)(?P<inline>(?:\\.|(?!\n\s*\n)[^$\\`]){1,1000}+)\$(?!\d)
    """,
    re.VERBOSE | re.DOTALL,
)
_PLACEHOLDER = re.compile("\ue000(\\d{1,6})\ue001")
_TAG = re.compile(r"""(<(?:[^>"]|"[^"]*")*>)""")
# The library sets `align*` in columns, and has no other name for it.
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|eqnarray|gather|gathered|split)\*?\}")
_NUMBERING = re.compile(r"\\(?:label\{[^}]*\}|nonumber|notag)")
# Macros can expand to any size.
_DEFINITION = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment))(?![a-zA-Z])")
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "mathcolor", "accent"),
    *("stretchy", "fence", "form", "largeop", "movablelimits", "minsize", "maxsize"),
    *("linethickness", "columnalign", "lspace", "rspace", "width", "linebreak", "notation"),
}


class Formulas:
    """The formulas of one text, kept aside while Markdown and the sanitiser work on the rest."""

    def __init__(self) -> None:
        self._found: dict[int, re.Match[str]] = {}

    def take_from(self, text: str) -> str:
        return _FORMULA.sub(self._take, text) if "$" in text or "\\" in text else text

    def put_into(self, html: str) -> str:
        """Typeset the formulas in sanitised HTML. In code or in a tag, they stay as written."""
        if not self._found:
            return html
        pieces, in_code = _TAG.split(html), 0
        for at, piece in enumerate(pieces):
            in_code += piece.startswith(("<code", "<pre")) - piece.startswith(("</code", "</pre"))
            put = self._written if at % 2 or in_code else self._typeset
            pieces[at] = _PLACEHOLDER.sub(put, piece)
        return "".join(pieces)

    def _take(self, match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        self._found[len(self._found)] = match
        return f"\ue000{len(self._found) - 1}\ue001"

    def _written(self, placeholder: re.Match[str]) -> str:
        match = self._found.pop(int(placeholder[1]), None)
        return escape(match[0]) if match else ""

    def _typeset(self, placeholder: re.Match[str]) -> str:
        if not (match := self._found.pop(int(placeholder[1]), None)):
            return ""
        inline = match["inline"] or match["parenthesised"]
        latex = inline or match["block"] or match["bracketed"] or match["environment"]
        return _mathml(latex, block=not inline) or f"<code>{escape(match[0])}</code>"


@lru_cache(maxsize=1024)  # A class shares the starter's formulas.
def _mathml(latex: str, *, block: bool) -> str | None:
    """MathML, or None for LaTeX that cannot be read."""
    from latex2mathml.converter import convert_to_element

    if len(latex) > MAX_FORMULA or _DEFINITION.search(latex):
        return None
    latex = _ALIGNED.sub(r"\\\1{align*}", _NUMBERING.sub("", latex))
    try:
        return _written_out(convert_to_element(latex, display="block" if block else "inline"))
    except Exception:  # The library has no common class for its many errors.
        return None


def _written_out(element: Element) -> str:
    """An element as HTML. The library's own writer leaves the student's text unescaped."""
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    inside = escape(unescape(element.text or "")) + "".join(map(_written_out, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"

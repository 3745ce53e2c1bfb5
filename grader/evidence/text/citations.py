"""Markdown without its citations. The titles of other people's pages are not a student's prose."""

import re

_TITLE = re.compile(
    r"[\W\d_]{0,12}(?:(?:my|useful|helpful|data|further|other) )?"
    r"(?:references?|sources?|bibliography|citations?|works cited|acknowledge?ments?|credits?"
    r"|reading|resources|links)(?: used| consulted| (?:and|&) \w+)?[\W_]{0,8}",
    re.IGNORECASE,
)
_HEADING = re.compile(r" {0,3}(?:#|<h\d|\*\*[^*]{1,60}\*\*:? *$)")
_LINK = re.compile(
    r"(?<!!)\[[^\[\]]{0,300}\](?:\([^()]{0,500}\)|\[\w{0,40}\])|<a [^<>]{0,500}>[^<]{0,300}</a>"
)
_ENDS_IN_ADDRESS = re.compile(r"(?:https?://|www\.|doi:)\S{1,500}\s*$")
_ITEM = re.compile(r"\s*(?:[-*+•]|\[?\d{1,2}[.)\]])\s")
_OWN_RESULT = re.compile(r"\b(?:best|better|because|won|wins)\b|\b\d\d?\.\d\d\b|\d%", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
MAX_WORDS_IN_A_TITLE = 15
"""More words before an address are a statement with its source."""
MAX_WORDS_IN_A_LABEL = 3


def without_citations(markdown: str) -> str:
    """The text less its list of references, and less each line that only points to a page."""
    kept, listing = [], False
    for line in markdown.split("\n"):
        if _TITLE.fullmatch(line.strip()):
            listing = True
            continue
        listing = listing and not _HEADING.match(line)
        beside = _ENDS_IN_ADDRESS.sub("", _LINK.sub("", line))
        if listing:
            cited = _ITEM.match(line) or not _OWN_RESULT.search(beside)
        elif _OWN_RESULT.search(beside):
            cited = False
        elif _ENDS_IN_ADDRESS.search(_LINK.sub("", line)):
            cited = "![" not in line and len(_WORD.findall(beside)) <= MAX_WORDS_IN_A_TITLE
        else:
            cited = beside != line and len(_WORD.findall(beside)) <= MAX_WORDS_IN_A_LABEL
        kept.append("" if cited else line)
    return "\n".join(kept)

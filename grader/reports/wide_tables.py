"""Tables that are wider than paper, with a copy in several parts for printing."""

import re
from collections import defaultdict
from html import unescape
from typing import NamedTuple

PAGE_WIDTH = 100
"""The characters of a printed table that fit across A4 or Letter."""
WIDEST_COLUMN = 40
"""Characters. The style sheet wraps a longer cell."""
_PADDING = 2
_MAX_CELLS = 10_000

_TABLE = re.compile(r"<table[ >](?:[^<]++|<(?!/?table[ >]))*+</table>")
_CELL = re.compile(r"<(t[hd])( [^>]*)?>(.*?)</\1>", re.DOTALL)
_SPAN = re.compile(r' (col|row)span="(\d{1,3})"')
_TAG = re.compile("<[^>]*>")
_TAG_IN_ATTRIBUTE = re.compile(r'="[^"<>]*[<>]')


class _Cell(NamedTuple):
    html: str
    width: int
    is_heading: bool = False


_EMPTY = _Cell("<td></td>", 0)


def with_printable_tables(html: str) -> str:
    """Sanitised HTML in which each table that paper would cut off is printed in parts."""
    if "<table" not in html or _TAG_IN_ATTRIBUTE.search(html):
        return html
    return _TABLE.sub(_with_parts, html)


def _with_parts(table: re.Match[str]) -> str:
    rows = _grid(table[0])
    size = max((max(row) + 1 for row in rows), default=0)
    if size * len(rows) > _MAX_CELLS:
        return table[0]
    widths = [max(row.get(at, _EMPTY).width for row in rows) + _PADDING for at in range(size)]
    if sum(widths) <= PAGE_WIDTH:
        return table[0]
    # The first column names the rows, with any further levels of an index, so each part has them.
    names = 1
    while rows[-1].get(names, _EMPTY).is_heading and sum(widths[: names + 1]) <= PAGE_WIDTH / 2:
        names += 1
    parts = [[*range(names)]]
    for at in range(names, size):
        if sum(widths[column] for column in parts[-1]) + widths[at] > PAGE_WIDTH:
            parts.append([*range(names)])
        parts[-1].append(at)
    printed = "".join(
        "<table>"
        + "".join(f"<tr>{''.join(row.get(at, _EMPTY).html for at in part)}</tr>" for row in rows)
        + "</table>"
        for part in parts
    )
    caption = re.search(r"<caption[^>]*>(.*?)</caption>", table[0], re.DOTALL)
    printed = (caption[1] if caption else "") + printed
    return f'<div class="screen-only">{table[0]}</div><div class="print-only">{printed}</div>'


def _grid(table: str) -> list[dict[int, _Cell]]:
    """Each row's cells by column. A cell that spans several is repeated in each."""
    rows: defaultdict[int, dict[int, _Cell]] = defaultdict(dict)
    room = _MAX_CELLS
    for number, row in enumerate(table.split("</tr>")):
        at = 0
        for tag, attributes, inside in _CELL.findall(row):
            down = across = 1
            if "span" in attributes:
                spans = dict(_SPAN.findall(attributes))
                down, across = int(spans.get("row", 1)), int(spans.get("col", 1))
                attributes = _SPAN.sub("", attributes)
            if (room := room - down * across) < 0:
                return []
            text = unescape(_TAG.sub("", inside.replace("<br>", "\n"))).strip()
            width = min(max(map(len, text.split("\n"))), WIDEST_COLUMN)
            cell = _Cell(f"<{tag}{attributes}>{inside}</{tag}>", width, tag == "th")
            while at in rows[number]:
                at += 1
            for below in range(number, number + down):
                rows[below].update(dict.fromkeys(range(at, at + across), cell))
    return [row for _, row in sorted(rows.items()) if row]

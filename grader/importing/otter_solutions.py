"""Takes the solutions out of a code cell that has otter-grader's comments."""

import re
from collections.abc import Iterator

from grader.importing.records import SourceCell, SourceNotebook

_DROPPED = re.compile(r"# ?(SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
_SOLUTION = re.compile(r"# ?SOLUTION\b")
_TARGET = re.compile(r"""\s*(?:return |(?:[\w.,* ]|\[[^\[\]]*\])+?(?<![<>!])=(?!=))""")


def without_solutions(source: SourceNotebook, cell: SourceCell) -> str:
    kept = []
    for line, begins in _outside(source, cell, "SOLUTION"):
        indent = line[: len(line) - len(line.lstrip())]
        if begins:
            kept += [] if "NO PROMPT" in line else [f"{indent}..."]
        elif _DROPPED.search(line):
            continue
        elif _SOLUTION.search(line):
            target = _TARGET.match(line[:300])
            kept.append(f"{target[0].rstrip()} ..." if target else f"{indent}...")
        else:
            kept.append(line)
    return "\n".join(kept)


def without_ignored(source: SourceNotebook, cell: SourceCell) -> SourceCell:
    lines = (line for line, begins in _outside(source, cell, "IGNORE") if not begins)
    return cell.saying("\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE")))


def _outside(source: SourceNotebook, cell: SourceCell, block: str) -> Iterator[tuple[str, bool]]:
    return source.outside(cell, block, rf"^\s*#+ ?BEGIN {block}\b", rf"# ?END {block}[ #]*$")

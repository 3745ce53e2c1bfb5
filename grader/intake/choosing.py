"""Which of a student's notebooks is the work."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from grader.assignment.catalog import Assignment
from grader.intake import limits
from grader.intake.files import File, Reader, stem
from grader.intake.reading import Unreadable, read_notebook

_SCRATCH = re.compile(r"untitled|scratch|backup|checkpoint|\b(old|draft|te?mp)\b", re.IGNORECASE)
_RUNS = re.compile(
    r"""(?:%\s*run\s|get_ipython\(\)\.(?:run_line_)?magic\(["']run\b)(?P<path>.*)"""
    r"|(?:from|import)\s+(?:ipynb\.fs\.\w+\.)?(?P<module>\w+)"
)


@dataclass(frozen=True)
class _NotebookFile:
    """One of a student's notebooks, with how much work it holds."""

    file: File
    work: frozenset[str] | None
    """The lines that are not the starter's; None if the file cannot be read."""
    on_topic: bool = False

    @property
    def amount(self) -> int:
        return len(self.work or ())

    @property
    def is_scratch(self) -> bool:
        return _SCRATCH.search(self.file.name.replace("_", " ")) is not None

    def runs(self, other: "_NotebookFile") -> bool:
        """Whether it runs or imports the other notebook."""
        name = stem(other.file.name)
        path = re.compile(rf"""(^|[\s"'/\\]){re.escape(name)}(\.ipynb|["']|$)""", re.IGNORECASE)
        return any(name == module or path.search(line) for line, module in self._calls)

    @cached_property
    def _calls(self) -> list[tuple[str, str | None]]:
        lines = self.work or ()
        imports = any("ipynb" in line and "import" in line for line in lines)
        found = filter(None, map(_RUNS.match, lines))
        return [(m["path"] or "", m["module"] if imports else None) for m in found]


class Chooser:
    """Picks the work among several notebooks, by what each adds to the starter."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        data = assignment.rubric.data
        words = [data.target, PurePath(data.file).stem] if data else []
        if data and data.from_sklearn:
            words.append(data.from_sklearn.dataset)
        self._topic = {word.lower() for word in words if word} - {"data", "target", "class", "y"}

    def choose(
        self, notebooks: list[File], reader: Reader, newest_first: bool
    ) -> tuple[File, str | None]:
        """The notebook to grade and, unless the choice is plain, why the instructor should look."""
        if len(notebooks) == 1:
            return notebooks[0], None
        if len(notebooks) > limits.NOTEBOOKS:
            raise Unreadable(
                f"There are more notebooks than the limit of {limits.NOTEBOOKS}. Hand in just one."
            )
        found = _without_helpers([self.examine(file, reader) for file in notebooks])
        if template := self._assignment.rubric.template:
            stems = [stem(name).casefold() for name in template.notebooks]
            named = [each for each in found if any(s in each.file.name.casefold() for s in stems)]
            if len(stems) > 1 and len(named or found) <= len(stems):
                return (named or found)[0].file, None  # Grading joins the others to it.
            found = named if any(each.amount for each in named) else found
        broken = [each for each in found if each.work is None and not each.is_scratch]
        worked = [each for each in found if each.amount]
        if broken and all(each.is_scratch and not each.on_topic for each in worked):
            return broken[0].file, None  # the work is the broken one: say so, not "0"
        if not worked:
            return min(found, key=lambda each: (each.work is None, each.is_scratch)).file, None
        fitting = [each for each in worked if each.on_topic] or worked
        most = max(each.amount for each in fitting)
        close = [each for each in fitting if each.amount * 2 > most]
        best = min(close, key=lambda each: (each.is_scratch, 0 if newest_first else -each.amount))
        rivals = broken + [
            each
            for each in worked
            if each.work != best.work
            and (
                each.amount > best.amount
                or (each in close and each.is_scratch <= best.is_scratch)
                or (best.is_scratch and not each.is_scratch)
            )
        ]
        if not rivals:
            return best.file, None
        others = ", ".join(
            each.file.path + (" (unreadable)" if each.work is None else "") for each in rivals[:5]
        )
        return best.file, (
            f"Graded {best.file.path}, but the work could also be {others}. "
            "If so, leave only the right notebook in the submission and grade again."
        )

    def examine(self, file: File, reader: Reader) -> _NotebookFile:
        try:
            work = _lines(reader.read(file, limits.NOTEBOOK_BYTES)) - self._starter
        except Unreadable:
            return _NotebookFile(file, None)
        text = "\n".join([stem(file.name), *work]).lower()
        return _NotebookFile(file, work, bool(work) and any(word in text for word in self._topic))

    @cached_property
    def _starter(self) -> frozenset[str]:
        with suppress(OSError, Unreadable):
            if self._assignment.starter:
                return _lines(self._assignment.starter.read_bytes())
        return frozenset()


def _without_helpers(found: list[_NotebookFile]) -> list[_NotebookFile]:
    """The notebooks that no other runs, each with the work of those that it runs."""
    helpers = {
        id(main): [each for each in found if each.work and main.runs(each) and not each.runs(main)]
        for main in found
        if not main.is_scratch
    }
    run = {id(each) for group in helpers.values() for each in group}
    mains = []
    for main in (each for each in found if id(each) not in run):
        for each in helpers.get(id(main), ()):
            work = (main.work or frozenset()) | (each.work or frozenset())
            main = replace(main, work=work, on_topic=main.on_topic or each.on_topic)
        mains.append(main)
    return mains or found


def _lines(content: bytes) -> frozenset[str]:
    cells = read_notebook(content, "").cells
    return frozenset(line.strip() for cell in cells for line in cell.source.splitlines()) - {""}

"""The files of an imported assignment: rubric, tests, starter, reference and handout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from grader.assignment.loading import parse_rubric
from grader.assignment.rubric import GRADEBOOK_COLUMNS, Rubric
from grader.assignment.template import Case
from grader.authoring.schema import FILE_NAME
from grader.checks.base import checks_of
from grader.grading.template import start_of
from grader.importing.records import Question, SourceCell, SourceNotebook, title_from
from grader.intake.notebook import notebook_json
from grader.results.result import tidy


@dataclass
class Draft:
    """An imported assignment that is not yet written."""

    name: str
    sources: Sequence[SourceNotebook]
    files: dict[str, bytes]
    hidden_files: dict[str, bytes]
    packages: dict[str, str]

    @property
    def has_solutions(self) -> bool:
        def work(cells: list[SourceCell]) -> list[str]:
            return [cell.source.partition("### BEGIN HIDDEN")[0].strip() for cell in cells]

        return any(work(each.starter) != work(each.reference) for each in self.sources)

    def questions(self) -> Iterator[tuple[str, SourceNotebook, Question]]:
        """Each question with its criterion's id, which is its own name where that can be."""
        names = [q.name.lower() for source in self.sources for q in source.questions]
        taken = set(GRADEBOOK_COLUMNS)
        for source in self.sources:
            for question in source.questions:
                shared = names.count(question.name.lower()) > 1 and len(self.sources) > 1
                wanted = f"{source.path.stem}-{question.name}" if shared else question.name
                base = re.sub(r"[^A-Za-z0-9_-]+", "_", wanted).lstrip("_-")[:58] or "question"
                ids = (f"{base}-{n}" if n > 1 else base for n in range(1, len(taken) + 2))
                free = next(each for each in ids if each.lower() not in taken)
                taken.add(free.lower())
                yield free, source, question


def course_files(draft: Draft) -> tuple[Rubric, dict[str, bytes]]:
    """The rubric, and every file by its path from the course's folder. The rubric's is last."""
    name, folder = draft.name, f"assignments/{draft.name}"
    given = dict(draft.files)
    own_handout = given.pop("README.md", b"").decode("utf-8-sig", "replace")
    texts: dict[str, str] = {}
    criteria = [_criterion(draft, *each, texts) for each in draft.questions()]
    first = draft.sources[0]
    headings = (c.source for c in first.starter if c.kind == "markdown" and c.source[:2] == "# ")
    template = {
        "notebooks": [source.path.name for source in draft.sources],
        "files": list(given),
        "hidden_files": list(draft.hidden_files),
        "before_each_cell": first.before_each_cell,
    }
    document: dict[str, Any] = {
        "format": 1,
        "name": name,
        "title": title_from(next(headings, ""), name),
        **({"packages": draft.packages} if draft.packages else {}),
        "template": {key: value for key, value in template.items() if value},
        "criteria": criteria,
    }
    text = f"# yaml-language-server: $schema={FILE_NAME}\n{_yaml(document)}"
    rubric = parse_rubric(text.encode(), f"made from {first.path}")
    texts[f"{folder}/starter.ipynb"] = _notebook(draft, "starter")
    texts[f"{folder}/README.md"] = _handout(rubric, own_handout)
    if draft.has_solutions:
        texts[f"reference/{name}.ipynb"] = _notebook(draft, "reference")
    files = {f"{folder}/{path}": content for path, content in given.items()}
    files |= {f"rubrics/{name}/files/{path}": data for path, data in draft.hidden_files.items()}
    texts[f"rubrics/{name}.yaml"] = text
    return rubric, files | {path: each.encode(errors="replace") for path, each in texts.items()}


def _criterion(
    draft: Draft, id: str, source: SourceNotebook, question: Question, texts: dict[str, str]
) -> dict[str, Any]:
    points = int(question.points) if question.points % 1 == 0 else question.points
    entry: dict[str, Any] = {"id": id, "title": question.title, "points": points}
    if not (question.visible or question.hidden):
        return entry | {"check": "manual", "cell": question.name}
    entry["check"] = "cell_tests"
    place = {"place": question.name}
    place |= {"notebook": source.path.name} if len(draft.sources) > 1 else {}
    for key, suffix, cases in (
        ("tests", "", question.visible),
        ("hidden_tests", ".hidden", question.hidden),
    ):
        if cases:
            entry[key] = f"{draft.name}/{id}{suffix}.yaml"
            instead = {"instead": True} if suffix and question.instead else {}
            texts[f"rubrics/{entry[key]}"] = _yaml(place | instead | {"cases": _entries(cases)})
    entry |= {} if question.partial else {"partial": False}
    return entry | ({} if question.visible else {"hidden": True})


def _entries(cases: list[Case]) -> list[dict[str, Any]]:
    return [case.model_dump(exclude_defaults=True) for case in cases]


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> Any:
        value = value.encode(errors="replace").decode()
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _yaml(document: object) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _notebook(draft: Draft, which: str) -> str:
    """The starter or the reference. Several notebooks are joined into one."""
    cells: list[SourceCell] = []
    for position, source in enumerate(draft.sources):
        if position:
            cells.append(SourceCell("code", start_of(source.path.name), {"deletable": False}))
        cells += getattr(source, which)
    written = (
        {"cell_type": c.kind, "metadata": c.metadata, "source": c.source.splitlines(keepends=True)}
        | ({"attachments": c.attachments} if c.attachments else {})
        for c in cells
    )
    return notebook_json(written, **draft.sources[0].starter_metadata)


def _handout(rubric: Rubric, own: str) -> str:
    rows = [
        f"| `{check.id}` | {check.title.replace('|', ' ')} | {tidy(check.points):g} | "
        f"{'Marked by hand.' if check.by_hand else check.describe(rubric)} |"
        for check in checks_of(rubric)
    ]
    lines = [
        own.strip() or f"# {rubric.title}",
        "",
        "The questions are in `starter.ipynb`. Write your answers there, and keep its other cells.",
        "",
        "| Id | Question | Points | How to earn them |",
        "|---|---|---|---|",
    ]
    return "\n".join([*lines, *rows, ""])

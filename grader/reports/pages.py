"""The HTML pages: a student's report and the class dashboard."""

import base64
import contextlib
import hashlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from grader.assignment.cache import cache_folder
from grader.errors import InputError
from grader.reports import feedback, overview, text
from grader.reports.class_table import row_of
from grader.reports.leaderboard import Leaderboard
from grader.reports.notebook_html import cells_in, with_preface
from grader.reports.pairs import SimilarPair
from grader.reports.wide_tables import with_printable_tables
from grader.results.result import Result

BUILT_IN = Path(__file__).with_name("templates")
PAIRS_SHOWN = 100
FIRST_ROWS = 150
"""Of the class's table. Laying out a thousand would delay the whole page."""


@dataclass(frozen=True)
class Axis:
    """A chart's axis. Places on it are percentages, so labels keep their size on a phone."""

    low: float
    high: float
    step: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        """An axis with round ends. It stops at 0, as one R² of -400 would squash the rest."""
        finite = [max(value, 0) for value in values if math.isfinite(value)] or [0, 1]
        span = max(max(finite) - min(finite), 0.1, max(finite) / 10)
        unit = 10 ** math.floor(math.log10(span / 5))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= span)
        high = max(math.ceil(max(finite) / step), 2) * step
        return cls(min(math.floor(min(finite) / step) * step, high - 2 * step), high, step)

    @property
    def ticks(self) -> list[float]:
        steps = round((self.high - self.low) / self.step)
        return [round(self.low + self.step * index, 6) for index in range(steps + 1)]

    def place(self, value: float) -> str:
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return f"{100 * share:.1f}%"


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Keeps compiled templates in the cache. Without a usable one they are compiled each time."""

    def __init__(self) -> None:
        # The code of a template also depends on the settings and filters below.
        version = hashlib.sha256(jinja2.__version__.encode() + Path(__file__).read_bytes())
        super().__init__(str(cache_folder() / "templates" / version.hexdigest()[:16]))

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def template_environment(*folders: Path) -> jinja2.Environment:
    """Templates from these folders, then ours. `builtin/NAME` is always ours, to extend."""
    ours = jinja2.FileSystemLoader(BUILT_IN)
    theirs = jinja2.FileSystemLoader(folders, encoding="utf-8-sig")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([theirs, ours, jinja2.PrefixLoader({"builtin": ours})]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(),
    )
    environment.filters.update(
        points=text.points,
        counted=text.count,
        figure=text.figure,
        prose=_prose,
        shortened=_shortened,
        path=lambda name: quote(name, safe="", errors="replace"),
        family=feedback.family_name,
        metric=feedback.metric_name,
        status=feedback.status_of,
        lost=feedback.lost,
        reason=overview.label_of,
        cited_cells=feedback.cells_of,
        searchable=text.searchable,
        printable_tables=lambda html: Markup(with_printable_tables(str(html))),
    )
    environment.tests["marked_by_hand"] = overview.is_marked_by_hand
    environment.globals.update(
        STATUS_WORDS=feedback.STATUS_WORDS,
        UNGRADED=feedback.UNGRADED,
        PRACTICE_NOTICE=feedback.PRACTICE_NOTICE,
        PAR_NOTICE=feedback.PAR_NOTICE,
        FIRST_ROWS=FIRST_ROWS,
        late_notice=feedback.late_notice,
        override_notice=feedback.override_notice,
        axis_around=Axis.around,
    )
    return environment


def _shortened(message: str, limit: int = 1000) -> str:
    return text.both_ends(text.printable(message), limit)


def _prose(message: str) -> Markup:
    """A message as text, with what it puts in backticks set as code."""
    shown = str(escape(_shortened(message, 12_000)))
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", shown))


def page_assets(style: str, script: str = "", *, connects: bool = False) -> dict[str, Markup]:
    """What `base.html` needs: a style and a script, and a policy that allows nothing else."""
    policy = (
        f"default-src 'none'; img-src data:; style-src 'sha256-{_digest(style)}'; "
        + "style-src-attr 'unsafe-inline'; "  # For a styled table's colours. See `safe_style`.
        + (f"script-src 'sha256-{_digest(script)}'; " if script else "")
        + ("connect-src 'self'; " if connects else "")
        + "base-uri 'none'; form-action 'none'"
    )
    return {"style": Markup(style), "script": Markup(script), "policy": Markup(policy)}


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode("utf-8")).digest()).decode("ascii")


class Pages:
    """Renders the pages of one assignment. Keep it, since templates are compiled on first use.

    `templates` is a course's folder, whose files replace ours of the same name.
    """

    def __init__(self, title: str, templates: Path | None = None) -> None:
        self._title = title
        self._templates = templates
        self._environment = template_environment(*([templates] if templates else []))

    def compile(self) -> None:
        """Compile the templates ahead of use. A broken one is reported when a page needs it."""
        for file in BUILT_IN.glob("*.html"):
            with contextlib.suppress(Exception):
                self._environment.get_template(file.name)

    def student(self, result: Result, notebook_html: str, first_lines: Mapping[int, str]) -> str:
        """A student's report. `notebook_html`, from `render_notebook`, goes in as it is."""
        result = feedback.as_told(result)
        return self._render(
            "student.html",
            **self._student_assets,
            # Flags may name other students, so not even a course's own template gets them.
            result=result.model_copy(update={"flags": []}),
            doubtful=bool(result.doubtful),
            to_fix=feedback.to_fix(result),
            errors=feedback.error_groups(result),
            models=feedback.models_of(result),
            first_lines=first_lines,
            notebook=self._with_feedback(notebook_html, result),
        )

    def _with_feedback(self, notebook_html: str, result: Result) -> Markup:
        """The notebook with what the report says of each cell beside it."""
        cells = cells_in(notebook_html)
        criteria = feedback.by_cell(result) if result.score is not None else {}
        errors = {error.cell: error for error in reversed(result.errors)}
        modelled = {model.cell for model in feedback.models_of(result).listed}
        for number in cells.keys() & {*criteria, *errors, *modelled}:
            said = self._render(
                "cell_feedback.html",
                number=number,
                criteria=criteria.get(number, []),
                error=errors.get(number),
                has_model=number in modelled,
            )
            cells[number] = with_preface(cells[number], said)
        return Markup("".join(cells.values()) or notebook_html)

    def index(
        self,
        results: Sequence[Result],
        warnings: Sequence[str] = (),
        pairs: Sequence[SimilarPair] = (),
        leaderboards: Sequence[Leaderboard] = (),
    ) -> str:
        cases = overview.cases_in(results)
        reasons = {case.result.student: case.reasons for case in cases}
        columns = overview.criteria_in(results)
        rows = [row_of(result, columns, reasons.get(result.student, ())) for result in results]
        metric, spreads = overview.model_spreads(results)
        return self._render(
            "index.html",
            **self._index_assets,
            results=results,
            warnings=warnings,
            pairs=pairs,
            names=overview.names_in(results),
            leaderboards=leaderboards,
            cases=cases,
            causes=overview.by_cause(cases),
            columns=columns,
            rows=rows,
            libraries=overview.library_sets(results),
            reasons=reasons,
            kinds=list(dict.fromkeys(each.kind for case in cases for each in case.reasons)),
            losses={row.result.student: row.losses for row in rows},
            PAIRS_SHOWN=PAIRS_SHOWN,
            pair_of={
                student: at
                for at, pair in reversed(list(enumerate(pairs[:PAIRS_SHOWN])))
                for student in (pair.first, pair.second)
            },
            doubtful=sum(bool(result.doubtful) for result in results),
            by_hand=sum(map(overview.is_marked_by_hand, results)),
            waiting=overview.waiting_marks(results),
            packages=overview.missing_packages(results),
            scores=overview.scores_in(results),
            missed=overview.most_missed(results),
            metric=metric,
            spreads=spreads,
        )

    @cached_property
    def _student_assets(self) -> dict[str, Markup]:
        return page_assets(self._style("student.css", "notebook.css"))

    @cached_property
    def _index_assets(self) -> dict[str, Markup]:
        return page_assets(self._style("index.css", "pairs.css"), self._render("index.js"))

    def _style(self, *sheets: str) -> str:
        return "\n".join(map(self._render, ("page.css", *sheets, "course.css")))

    def _render(self, name: str, **values: Any) -> str:
        try:
            page = self._environment.get_template(name).render(title=self._title, **values)
        except Exception as error:  # A course's template is a program, and can fail in any way.
            if self._templates is None or not self._templates.is_dir():
                raise
            if isinstance(error, jinja2.TemplateSyntaxError):
                name = f"{error.name}, line {error.lineno}"
            raise InputError(
                f"A template in {self._templates} cannot be used ({name}): {error}"
            ) from error
        return page.encode("utf-8", "replace").decode("utf-8")  # File names can hold surrogates.

"""What the review page shows: the overview, and one mark at a time."""

from collections import Counter
from pathlib import Path
from typing import Any

from flask import abort, redirect, request, url_for
from markupsafe import Markup
from werkzeug import Response

from grader.marks import reusable
from grader.marks.csv_file import FLAG, LATE_PENALTY, SETTLED
from grader.marks.history import describe
from grader.marks.reusable import MarkingNotes
from grader.reports import feedback, overview
from grader.reports.notebook_html import cells_in
from grader.reports.pages import page_assets, template_environment
from grader.results.result import Result, tidy
from grader.review.edits import digest
from grader.review.queue import (
    Item,
    MarkList,
    WaitingCount,
    across_class,
    next_waiting,
    tallies,
    through_student,
    waiting_in,
)
from grader.review.review_session import ReviewSession
from grader.review.written.sections import section_on

_SHEETS = ("page.css", "notebook.css", "pairs.css", "review.css")
_WAIT_FOR_ORDER_SECONDS = 3
_WAIT_FOR_ANSWERS_SECONDS = 120


class Views:
    """The routes that show a page."""

    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._publisher = session.publisher
        self._waiting = WaitingCount()
        self._templates = template_environment(Path(__file__).with_name("templates"))
        self._templates.globals.update(
            url_for=url_for,
            describe=describe,
            parts_of=reusable.parts_of,
            FLAG=FLAG,
            SETTLED=SETTLED,
            LATE_PENALTY=LATE_PENALTY,
        )
        style = "\n".join(self._templates.get_template(name).render() for name in _SHEETS)
        script = self._templates.get_template("review.js").render()
        self._assets = page_assets(style, script, connects=True)

    def home(self) -> bytes:
        self._session.refresh()
        results = list(map(self._publisher.naming_partners, self._publisher.results))
        losses, criteria = self._publisher.losses, self._publisher.rubric.criteria
        cases, queue = overview.cases_in(results), waiting_in(results)
        listed = {case.result.student for case in cases}
        written = list(filter(self._session.written.is_written, queue))
        for cause in written:
            self._session.written.order(cause)  # To have it ready.
        opened, answers = request.args.get("answers", ""), {}
        if opened in written:
            answers = self._session.written.grouped(opened, _WAIT_FOR_ANSWERS_SECONDS)
            places = {student: at for at, student in enumerate(answers)}
            queue[opened].sort(key=lambda each: places.get(each.result.student, len(places)))
        return self._page(
            "home.html",
            queue=queue,
            written=written,
            opened=opened,
            answers=answers,
            tallies=tallies(results),
            cases=cases,
            others=[result for result in results if result.student not in listed],
            losses=losses,
            listing=digest(losses),
            names=overview.names_in(results),
            titles={criterion.id: criterion.title for criterion in criteria},
        )

    def by_criterion(self) -> bytes:
        self._session.refresh()
        criterion, student = request.args["criterion"], request.args.get("student")
        results, order = self._in_order(criterion)
        return self._marking(across_class(results, criterion, student), "by_criterion", order=order)

    def by_student(self) -> bytes:
        self._session.refresh()
        result, flag = self._asked_for(), request.args.get("flag")
        criterion = request.args.get("criterion") or self._first_to_see(result, flag)
        return self._marking(through_student(result, criterion), "by_student", flag=flag)

    def next_in_queue(self) -> Response:
        """Lead to what waits after this screen; to the overview when nothing does."""
        self._session.refresh()
        cause, student = request.args.get("cause", ""), request.args.get("student", "")
        results, order = self._in_order(cause)
        waiting = next_waiting(results, cause, student)
        if waiting is None:
            return redirect(url_for("home"))
        student = waiting.result.student
        if waiting.criterion is None:
            return redirect(url_for("by_student", student=student, flag=waiting.reason.kind))
        if waiting.cause != cause:
            return redirect(url_for("by_criterion", criterion=waiting.cause))
        return redirect(url_for("by_criterion", criterion=cause, student=student, order=order))

    def report(self) -> bytes:
        """The student's report as it is on disk, under a link back to the marking."""
        self._session.refresh()
        student = self._asked_for().student
        back = request.args.get("back", "")
        if not back.startswith(("/criterion?", "/student?")):
            back = url_for("by_student", student=student)
        link = Markup('<main><p class="cell-links screen-only">{}</p>').format(
            Markup('<a class="cell-link" href="{}" autofocus>← Back to marking</a>').format(back)
        )
        page = self._publisher.folder.report_path(student).read_bytes()
        return page.replace(b"<main>", link.encode("utf-8", "replace"), 1)

    def _asked_for(self) -> Result:
        if request.args["student"] not in self._publisher.manifest.students:
            abort(404, "There is no such student in this class.")
        return self._publisher.result(request.args["student"])

    def _in_order(self, criterion: str) -> tuple[list[Result], str | None]:
        """The class, and its order's name. Addresses hold that, so it never changes mid-list."""
        results, written = self._publisher.results, self._session.written
        if not written.is_written(criterion):
            return results, None
        wanted = request.args.get("order") != "class"
        order = written.order(criterion, _WAIT_FOR_ORDER_SECONDS) if wanted else None
        if not order:
            return results, "class"
        places = {student: at for at, student in enumerate(order)}
        return sorted(results, key=lambda each: places.get(each.student, len(places))), "similar"

    def _first_to_see(self, result: Result, flag: str | None) -> str | None:
        """The criterion to open a student at: an earlier mark, or the loss that a flag is about."""
        ids = [each.id for each in result.criteria]
        wanted = []
        if flag in (None, "stale-override") and "stale-override" in _open_kinds(result):
            wanted = self._publisher.earlier_marks(result.student)
        elif flag:
            wanted = [each.id for each in feedback.to_fix(result)] + ids
        return next((id for id in wanted if id in ids), None)

    def _marking(
        self, marks: MarkList | None, view: str, order: str | None = None, flag: str | None = None
    ) -> bytes:
        if marks is None:
            abort(404, "There is no such mark in this class.")
        publisher, item = self._publisher, marks.here
        result, criterion = item.result, item.criterion
        is_across = view == "by_criterion"
        across = (
            marks if is_across else across_class(publisher.results, criterion.id, result.student)
        )
        assert across
        notes = MarkingNotes.read(publisher.folder).of(criterion.id)
        place: dict[str, Any] = {"student": result.student, "order": order}
        address = url_for(view, criterion=criterion.id, flag=flag, **place)
        has_earlier = any(each.kind == "stale-override" for each in result.flags)
        pairs = [pair for pair in publisher.pairs if result.student in (pair.first, pair.second)]
        return self._page(
            "mark.html",
            view=view,
            order=order,
            flag=flag,
            marks=marks,
            sideways=through_student(result, criterion.id) if is_across else across,
            result=publisher.naming_partners(result),
            shown={
                "student": result.student,
                "criterion": criterion.id,
                "submission": publisher.folder.record(result.student).submission,
                "name": result.name or result.student,
                "title": criterion.title,
                "most": tidy(criterion.max_points),
                "mark": item.mark._asdict(),
                "lines": notes.lines,
                "address": address,
            },
            next_address=url_for(
                "next_in_queue", cause=FLAG + flag if flag else criterion.id, **place
            ),
            waiting=self._waiting.of(publisher.results),
            automatic=self._session.automatic_points(item),
            own_lines=reusable.lines_of(item.mark),
            holders=Counter(
                line
                for each in across.items
                if each.criterion.comment
                for line in reusable.lines_of(each.mark)
            ),
            lateness=publisher.mark(result.student, LATE_PENALTY),
            earlier=publisher.earlier_marks(result.student) if has_earlier else [],
            history=publisher.history(result.student, criterion.id),
            losses=publisher.losses,
            models=feedback.models_of(result),
            pairs=pairs,
            names=overview.names_in(publisher.results if pairs else ()),
            written=self._written(item, across, notes.model_answer),
            **self._evidence(item),
        )

    def _written(self, item: Item, across: MarkList, model_answer: str) -> dict[str, Any] | None:
        written = self._session.written
        if not written.is_written(item.criterion.id):
            return None
        return {
            "can_order": written.order(item.criterion.id) != [],
            "suggestion": written.suggestion(item, across.items, model_answer),
            "problem": written.problem(item.criterion.id),
            "model_answer": model_answer,
        }

    def _evidence(self, item: Item) -> dict[str, Any]:
        """The cells that the criterion cites or, where it cites none, the whole notebook."""
        if request.args.get("evidence") == "no":
            return {"evidence": None}
        folder = self._publisher.folder
        view = folder.record(item.result.student).view
        page = folder.store.page(view) if view else None
        cells = cells_in(page[0]) if page else {}
        wanted = {*item.criterion.cells, *(line.cell for line in item.criterion.lines)}
        cited = [html for number, html in cells.items() if number in wanted]
        answer = []
        if not cited and self._session.written.is_written(item.criterion.id):
            answer = section_on(item.criterion.title, folder.cells(item.result.student))
        return {
            "evidence": Markup("".join(cited or cells.values())),
            "cited": bool(cited),
            "answer_cell": answer[0].number if answer else None,
        }

    def _page(self, name: str, **values: Any) -> bytes:
        publisher = self._publisher
        values |= {"title": publisher.rubric.title, "problems": publisher.problems}
        template = self._templates.get_template(name)
        page = template.render(**self._assets, **values, grading=publisher.grading)
        return page.encode("utf-8", "replace")


def _open_kinds(result: Result) -> list[str]:
    return [flag.kind for flag in result.flags if not flag.settled]

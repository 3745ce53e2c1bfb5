"""A result, or a class, on one screen. Everything is printed as `Text`, never as markup."""

from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.text import Text

from grader.reports import feedback, overview
from grader.reports.text import count, figure, one_line, points
from grader.results.result import CriterionResult, Result

_ROWS = 21
"""The classic 24, less the command, a closing line from the caller and the prompt."""


class _Screen:
    """Lines wrapped to the console, so that they can be counted before they are printed."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self.width = max(min(console.width, 110), 30)
        self.rows = max(console.height - 3, _ROWS) if console.is_terminal else _ROWS
        self.lines: list[Text] = []

    @property
    def room(self) -> int:
        return self.rows - len(self.lines)

    def add(self, *parts: str | tuple[str, str], indent: int = 0, rows: int = 1) -> None:
        """Add pieces of text, each with an optional style, cut to at most `rows` lines."""
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        pieces = [Text(self._plain(text), style) for text, style in styled if text]
        joined, width = Text(" ").join(pieces), self.width - indent
        lines = list(joined.wrap(self.console, width, overflow="fold"))
        if len(lines) > rows:
            lines[rows - 1].truncate(width - 3)
            lines[rows - 1].rstrip()
            lines[rows - 1].append("...")
        for line in lines[:rows]:
            line.rstrip()
            self.lines.append(Text(" " * indent) + line)

    def add_list(self, items: Sequence[tuple[str | tuple[str, str], ...]], rows: int) -> None:
        """One line for each item, as far as `rows` allows."""
        shown = len(items) if len(items) <= rows else max(rows - 1, 0)
        for item in items[:shown]:
            self.add(*item, indent=2)
        if shown < len(items):
            self.add((f"and {len(items) - shown} more", "dim"), indent=2)

    def show(self) -> None:
        self.console.print(Text("\n").join(self.lines), soft_wrap=True)

    def _plain(self, text: str) -> str:
        encoding = self.console.encoding
        return one_line(text).encode(encoding, "replace").decode(encoding)


def print_result(result: Result, first_lines: Mapping[int, str], console: Console) -> None:
    screen = _Screen(console)
    name = one_line(result.notebook or result.student, 40)
    if result.score is None:
        heading, cause = feedback.why_no_score(result)
        screen.add((f"{name}:", "bold"), (f"{heading}, so there is no score.", "bold red"), rows=2)
        screen.add(cause, rows=12)
        screen.show()
        return

    fixes = feedback.to_fix(result)
    score = feedback.score_of(result.score, result.max_score)
    style = "bold" if fixes else "bold green"
    passed = sum(criterion.status == "passed" for criterion in result.criteria)
    tally = f"({result.assignment}, {passed} of {len(result.criteria)} criteria passed)"
    screen.add((f"{name}:", "bold"), (score, style), (tally, "dim"))
    for notice in feedback.notices(result):
        screen.add((notice, "yellow"))
    screen.add()
    if fixes:
        _next_fix(screen, fixes[0], first_lines)
    else:
        screen.add(("Nothing to fix." if not result.errors else "No points lost.", "bold green"))
    _first_error(screen, result, first_lines, fixes[0].message if fixes else "")
    _the_rest(screen, result, fixes[1:])
    screen.show()


def _next_fix(screen: _Screen, criterion: CriterionResult, first_lines: Mapping[int, str]) -> None:
    gain = count(feedback.lost(criterion), "point")
    screen.add(("Fix next:", "bold red"), (criterion.title, "bold"), f"({gain})")
    screen.add(criterion.message, indent=2, rows=4)
    quoted = [(line.cell, line.code) for line in criterion.lines]
    for cell, code in (quoted or [(n, first_lines.get(n, "")) for n in criterion.cells])[:2]:
        screen.add(f"Cell {cell}:", (code, "cyan"), indent=2)
    if criterion.hint:
        screen.add(("Try:", "bold"), criterion.hint, indent=2, rows=3)


def _first_error(
    screen: _Screen, result: Result, first_lines: Mapping[int, str], said: str
) -> None:
    if not result.errors:
        return
    first, *others = feedback.error_groups(result)
    also = [f"{len(first.followers)} more followed from this one"] if first.followers else []
    also += [count(len(others), "other error")] if others else []
    if first.cause.message in said:
        if also:
            screen.add(("Errors:", "bold"), "; ".join(also) + ".", indent=2)
        return
    screen.add(
        (f"Error in cell {first.cause.cell}", "bold red"),
        f"({'; '.join(also)})" if also else "",
        (first_lines.get(first.cause.cell, ""), "cyan"),
    )
    screen.add(first.cause.message, indent=2, rows=1 if screen.room < 8 else 2)
    if first.cause.explanation:
        screen.add(first.cause.explanation, indent=2, rows=2)


def _the_rest(screen: _Screen, result: Result, fixes: Sequence[CriterionResult]) -> None:
    """Add further losses, models and remarks, the most useful first, while there is room."""
    if fixes and screen.room >= 2:
        if screen.room > 3:
            screen.add()
        screen.add(("Then:", "bold"))
        losses = [
            ((f"-{points(feedback.lost(fix))}", "red"), (f"{fix.title}:", "bold"), fix.message)
            for fix in fixes
        ]
        screen.add_list(losses, max(screen.room - 1, 1))
    open_ = [c.title for c in result.criteria if c.status == "review"]
    if open_ and screen.room >= 1:
        screen.add(("For your instructor to look at:", "yellow"), ", ".join(open_))

    models = feedback.models_of(result)
    if models.best and screen.room >= len(models.best) + 2:
        metric = models.metrics[0]
        screen.add()
        screen.add((f"{feedback.metric_name(metric)} of your best models:", "bold"))
        for model in models.best:
            par = f"(par {figure(model.par[metric])})" if metric in model.par else ""
            name = feedback.family_name(model.family)
            screen.add(figure(model.scores[metric]), name, (par, "dim"), indent=2)

    remarks = [("Remark:", remark) for c in result.criteria for remark in c.remarks]
    asides = remarks + [("Note:", note) for note in result.notes]
    if asides and screen.room >= 3:
        screen.add()
        for label, aside in asides:
            if screen.room >= 2:
                screen.add((label, "dim"), aside, rows=2)


def print_class(results: Sequence[Result], console: Console) -> None:
    screen = _Screen(console)
    scores = overview.scores_in(results)
    graded = f"Graded {scores.graded if scores else 0} of {count(len(results), 'student')}."
    middle = f"Median {feedback.score_of(scores.median, scores.out_of)}." if scores else ""
    screen.add((graded, "bold"), middle)
    if any(result.practice_data for result in results):
        screen.add((feedback.PRACTICE_NOTICE, "yellow"))

    if len(results) <= 8:
        screen.add_list([_student_line(result) for result in results], 8)
    elif missed := overview.most_missed(results)[:3]:
        listed = ", ".join(f"{row.title} ({row.students})" for row in missed)
        screen.add(("Most missed:", "bold"), listed, rows=2)

    if cases := overview.cases_in(results):
        screen.add()
        screen.add((f"{count(len(cases), 'student needs', 'students need')} a look:", "bold"))
        lines = [
            (
                (f"{one_line(case.result.student, 30)}:", "bold"),
                (f"{case.reasons[0].label}.", "red" if case.urgent else "yellow"),
                case.reasons[0].message,
            )
            for case in cases
        ]
        screen.add_list(lines, min(screen.room - 4, 12))
    if doubtful := sum(bool(result.doubtful) for result in results):
        marks = count(doubtful, "mark is", "marks are")
        screen.add((f"{marks} doubtful: settle the flags with `grader review`.", "yellow"))
    if waiting := overview.waiting_marks(results).total():
        screen.add((f"{count(waiting, 'manual mark')} to give with `grader review`.", "yellow"))
    if packages := overview.missing_packages(results):
        listed = ", ".join(f"{name} ({number})" for name, number in packages.most_common())
        screen.add(("Packages that notebooks needed and did not find:", "yellow"), listed, rows=3)
    screen.show()


def _student_line(result: Result) -> tuple[str | tuple[str, str], ...]:
    name = (f"{one_line(result.student, 30)}:", "bold")
    if result.score is None:
        return name, (result.status, "red")
    if overview.is_marked_by_hand(result):
        return name, points(result.score), (f"({result.status}, marked by hand)", "dim")
    fixes = ", ".join(criterion.title for criterion in feedback.to_fix(result))
    return name, points(result.score), (fixes and f"({fixes})", "dim")

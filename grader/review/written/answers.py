"""A class's written answers to each criterion, compared in the background."""

from __future__ import annotations

import contextlib
import logging
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from grader.errors import InputError
from grader.grading.publish import Publisher
from grader.review.queue import Item
from grader.review.written.sections import section_on

if TYPE_CHECKING:
    from grader.review.written.comparison import Comparison

FEWEST_MARKED = 3
MAX_ANSWER = 5000
_WRITTEN_CHECKS = ("discussion", "explanation")
_SHOWN = 3
_NO_EXTRA = "For suggested points, install `notebook-grader[suggestions]`."
_NO_MODEL = "The sentence model could not be loaded, so no points are suggested."


@dataclass(frozen=True)
class Suggestion:
    """Points that the instructor may accept, and the nearest of the answers that they marked."""

    points: float
    rests_on: list[tuple[Item, str]]


@dataclass
class _Answers:
    """The answers to one criterion."""

    done: threading.Event = field(default_factory=threading.Event)
    texts: dict[str, str] = field(default_factory=dict)
    """By student, without those who wrote nothing."""
    comparison: Comparison | None = None
    order: list[str] = field(default_factory=list)
    problem: str = ""


class WrittenAnswers:
    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher
        self._answers: dict[tuple[str, str], _Answers] = {}
        self._one_at_a_time = threading.Lock()
        self._closed = False

    def is_written(self, criterion: str) -> bool:
        return any(
            each.id == criterion and (each.by_hand or each.check in _WRITTEN_CHECKS)
            for each in self._publisher.rubric.criteria
        )

    def order(self, criterion: str, wait: float = 0) -> list[str] | None:
        """Those who answered, with similar answers together. None until they are compared."""
        answers = self._of(criterion)
        return answers.order if answers.done.wait(wait) else None

    def grouped(self, criterion: str, wait: float) -> dict[str, str]:
        """Each student's answer, with similar ones together from the very first."""
        answers = self._of(criterion)
        if not (answers.done.wait(wait) and answers.comparison):
            return answers.texts
        texts = list(answers.texts.items())
        return dict(texts[at] for at in answers.comparison.grouped)

    def problem(self, criterion: str) -> str:
        return self._of(criterion).problem

    def suggestion(self, item: Item, items: Sequence[Item], model_answer: str) -> Suggestion | None:
        """Points for one of a criterion's `items`, from those that the instructor has marked."""
        answers, most = self._of(item.criterion.id), item.criterion.max_points
        comparison = answers.comparison
        if not (answers.done.is_set() and comparison and comparison.vectors is not None and most):
            return None
        places = {student: at for at, student in enumerate(answers.texts)}
        marked = {
            places[each.result.student]: each
            for each in items
            if each.mark.points is not None and each.result.student in places
        }
        here = places.get(item.result.student)
        if here is None or here in marked or len(marked) < FEWEST_MARKED:
            return None
        shares = {at: each.criterion.points / most for at, each in marked.items()}
        points = most * comparison.suggest(here, shares, model_answer)
        step = 0.5 if most >= 3 else most / 10
        nearest = [marked[at] for at in comparison.nearest(here, list(marked))[:_SHOWN]]
        return Suggestion(
            min(round(round(points / step) * step, 2), most),
            [(each, answers.texts[each.result.student]) for each in nearest],
        )

    def close(self) -> None:
        self._closed = True

    def _of(self, criterion: str) -> _Answers:
        fresh = _Answers()
        answers = self._answers.setdefault((self._publisher.grading, criterion), fresh)
        if answers is fresh:
            threading.Thread(target=self._compare, args=(criterion, fresh), daemon=True).start()
        return answers

    def _compare(self, criterion: str, answers: _Answers) -> None:
        try:
            with self._one_at_a_time, contextlib.suppress(InputError):  # A regrade has begun.
                question, answers.texts = split_question(dict(self._writing(criterion)))
                if len(set(answers.texts.values())) > FEWEST_MARKED:
                    self._order(answers, question or self._title(criterion))
        finally:
            answers.done.set()

    def _title(self, criterion: str) -> str:
        return next(each.title for each in self._publisher.rubric.criteria if each.id == criterion)

    def _order(self, answers: _Answers, question: str) -> None:
        from grader.review.written import sentence_model
        from grader.review.written.comparison import Comparison

        vector_of = None
        try:
            vector_of = sentence_model.load()
        except ImportError:
            answers.problem = _NO_EXTRA
        except Exception as error:  # Three libraries and a network, each with errors of its own.
            logging.getLogger("grader").warning("%s (%s)", _NO_MODEL, error)
            answers.problem = _NO_MODEL
        students = list(answers.texts)
        answers.comparison = Comparison(list(answers.texts.values()), vector_of, question)
        answers.order = [students[at] for at in answers.comparison.order()]

    def _writing(self, criterion: str) -> Iterator[tuple[str, str]]:
        """Each student's cited cells; else their Markdown under its heading, or all of it."""
        title = self._title(criterion)
        for result in self._publisher.results:
            if self._closed:
                return
            cited = [n for each in result.criteria if each.id == criterion for n in each.cells]
            cells = self._publisher.folder.cells(result.student)
            chosen = [cell for cell in cells if cell.number in cited] or [
                cell for cell in section_on(title, cells) or cells if cell.kind == "markdown"
            ]
            yield result.student, "\n".join(cell.source[:MAX_ANSWER] for cell in chosen)


def split_question(writing: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The question, which is the lines that nearly everybody has, and the texts without it."""
    lines = {student: [*filter(str.strip, text.splitlines())] for student, text in writing.items()}
    writers = Counter(line for own in lines.values() for line in dict.fromkeys(own))
    most = max(0.8 * sum(map(bool, lines.values())), 2)
    kept = {
        student: "\n".join(line for line in own if writers[line] <= most)[-MAX_ANSWER:]
        for student, own in lines.items()
    }
    question = "\n".join(line for line, number in writers.items() if number > most)
    return question[:MAX_ANSWER], {student: text for student, text in kept.items() if text}

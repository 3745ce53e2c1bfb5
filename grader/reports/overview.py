"""What the instructor is told about a whole class. Nothing here changes a mark."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean, median

from grader.reports.feedback import best_of_each_family, lost, metrics_of, status_of
from grader.reports.text import count
from grader.results.result import CriterionResult, Result

URGENT = {
    "grader-error": "Grader error",
    "environment": "Environment",
    "unreached": "Work not reached",
    "unobserved": "Work not observed",
    "faulty-test": "Faulty test",
    "faulty-check": "Faulty check",
}
"""Kinds of reason for which a low or absent mark may not be the student's fault."""
_LABELS = URGENT | {
    "unreadable": "Unreadable",
    "unverified": "Score not verified",
    "too-good": "Too good",
    "similar": "Similar code",
    "stale-override": "Earlier mark",
    "review": "For review",
    "missing": "Missing",
}
_RANKS = dict.fromkeys(URGENT, 0) | {"unreadable": 1, "review": 3, "to-mark": 3, "missing": 4}
_RANK_OF_OTHER_FLAGS = 2


def label_of(kind: str) -> str:
    return _LABELS.get(kind, kind.replace("-", " ").capitalize())


@dataclass(frozen=True)
class Concern:
    """One reason for the instructor to look at a student's work."""

    kind: str
    message: str
    criterion: str = ""
    """The title of the criterion that is for review."""

    @property
    def label(self) -> str:
        return label_of(self.kind) + (self.criterion and f": {self.criterion}")

    @property
    def tone(self) -> str:
        """The status whose colour it borrows."""
        return ("failed", "failed", "partial", "review", "")[self.rank]

    @property
    def rank(self) -> int:
        return _RANKS.get(self.kind, _RANK_OF_OTHER_FLAGS)


@dataclass(frozen=True)
class StudentToReview:
    """A student who needs a human, and why."""

    result: Result
    reasons: list[Concern]

    @property
    def urgent(self) -> bool:
        return self.reasons[0].kind in URGENT


def is_marked_by_hand(result: Result) -> bool:
    """Whether it has a score although no notebook was graded."""
    return result.status != "graded" and result.score is not None


def reasons_for(result: Result) -> list[Concern]:
    """A result's concerns, the most pressing first. Manual marks, which all await, are none."""
    reasons = [Concern(flag.kind, flag.message) for flag in result.flags if not flag.settled]
    if result.score is None:
        if all(flag.kind != result.status for flag in result.flags):
            reasons.append(Concern(result.status, result.message))
    elif is_marked_by_hand(result) and (left := waiting_marks([result]).total()):
        unmarked = count(left, "criterion has", "criteria have")
        reasons.append(Concern(result.status, f"Partly marked by hand: {unmarked} no points yet."))
    reasons += [
        Concern("review", criterion.message, criterion.title)
        for criterion in result.criteria
        if status_of(criterion) == "review"
    ]
    return sorted(reasons, key=lambda reason: reason.rank)


def cases_in(results: Sequence[Result]) -> list[StudentToReview]:
    cases = [
        StudentToReview(result, reasons) for result in results if (reasons := reasons_for(result))
    ]
    return sorted(cases, key=lambda case: (case.reasons[0].rank, case.result.score or 0))


def by_cause(cases: Sequence[StudentToReview]) -> list[list[StudentToReview]]:
    """The students in groups, each student once: under the most pressing of their reasons."""
    groups: dict[str, list[StudentToReview]] = defaultdict(list)
    for case in cases:
        groups[case.reasons[0].label].append(case)
    return list(groups.values())


def names_in(results: Iterable[Result]) -> dict[str, str]:
    """What to call each student, by id."""
    return {result.student: result.name or result.student for result in results}


def criteria_in(results: Sequence[Result]) -> dict[str, CriterionResult]:
    """One student's result for each criterion, by id, for its title and its full points."""
    return {each.id: each for result in results for each in result.criteria}


def library_sets(results: Sequence[Result]) -> Counter[str]:
    """How many notebooks ran on each library set other than the usual one."""
    return Counter(result.libraries for result in results if result.libraries)


def waiting_marks(results: Sequence[Result]) -> Counter[str]:
    """How many manual marks are still to give, by the criterion's title."""
    # Nobody need mark work that has no score: it is listed as missing or unreadable.
    criteria = (each for result in results if result.score is not None for each in result.criteria)
    return Counter(criterion.title for criterion in criteria if status_of(criterion) == "waiting")


@dataclass(frozen=True)
class ScoreSummary:
    """How a class's scores are distributed."""

    graded: int
    out_of: float
    median: float
    mean: float
    tenths: list[int]
    """Students by tenth of the full score. The last includes the full score and above."""


def scores_in(results: Sequence[Result]) -> ScoreSummary | None:
    scores = [result.score for result in results if result.score is not None]
    if not scores:
        return None
    out_of = max(result.max_score for result in results)
    tenths = Counter(min(max(int(10 * score / (out_of or 1)), 0), 9) for score in scores)
    return ScoreSummary(
        len(scores), out_of, median(scores), mean(scores), [tenths[i] for i in range(10)]
    )


@dataclass(frozen=True)
class Missed:
    """A criterion on which students lost points."""

    id: str
    title: str
    students: int
    hint: str
    """The advice given most often."""


def most_missed(results: Sequence[Result]) -> list[Missed]:
    hints: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for result in results:
        # Points not given for absent work say nothing of what the class found hard.
        for criterion in filter(lost, result.criteria if result.status == "graded" else ()):
            hints[criterion.id, criterion.title][criterion.hint] += 1
    missed = [
        Missed(id, title, given.total(), given.most_common(1)[0][0])
        for (id, title), given in hints.items()
    ]
    return sorted(missed, key=lambda row: -row.students)


@dataclass(frozen=True)
class FamilyScores:
    """Each student's best score with one family of models."""

    family: str
    scores: list[float]
    par: float | None
    """The median: par differs with each student's test rows."""

    @property
    def median(self) -> float:
        return median(self.scores)

    @property
    def charted(self) -> list[float]:
        return [min(self.scores), max(self.scores), *([] if self.par is None else [self.par])]


def model_spreads(results: Sequence[Result]) -> tuple[str, list[FamilyScores]]:
    """The metric that the class is compared by, and each family's scores."""
    metrics = metrics_of(model for result in results for model in result.observed.models)
    metric = metrics[0] if metrics else ""
    scores: dict[str, list[float]] = defaultdict(list)
    pars: dict[str, list[float]] = defaultdict(list)
    for result in results:
        for model in best_of_each_family(result.observed.models, metric):
            scores[model.family].append(model.scores[metric])
            if metric in model.par:
                pars[model.family].append(model.par[metric])
    spreads = [
        FamilyScores(family, values, median(pars[family]) if pars[family] else None)
        for family, values in scores.items()
    ]
    return metric, sorted(spreads, key=lambda spread: -len(spread.scores))


def missing_packages(results: Sequence[Result]) -> Counter[str]:
    """How many notebooks asked for each package that the grading machine lacks."""
    return Counter(
        package
        for result in results
        for package in sorted({error.package for error in result.errors if error.package})
    )

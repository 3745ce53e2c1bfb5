"""Giving each submission its student id: the one its author had before, or one never used."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from grader.intake.identity import Identity, kind_of, lms_key
from grader.intake.lms.upload import Upload
from grader.intake.lms.worksheet import STATUS_HEADINGS
from grader.intake.matching import BY_HAND, Matches, match
from grader.intake.names import fold, safe_id, suffixed, unique_ids, words_of
from grader.intake.roster import Person, Roster
from grader.intake.standing import apply_roster
from grader.intake.submission import Submission

_WHOLE = "blackboard-upload"


@dataclass
class Class:
    submissions: list[Submission]
    warnings: list[str]
    """For the instructor."""
    replaced: list[str] = field(default_factory=list)
    """Known ids that only the roster gave, of people whose work is now under another id."""


@dataclass(eq=False)
class Arrival:
    """A submission in this download, while its id is being decided."""

    submission: Submission
    upload: Upload
    known: Identity | None = None

    @property
    def key(self) -> str:
        if self.upload.lms and self.upload.lms_id:
            return lms_key(self.upload.lms, self.upload.lms_id)
        return f"file:{self.upload.key}"

    @property
    def keys(self) -> list[str]:
        """Blackboard's whole name stays the same even where the username is cut out wrongly."""
        whole = [f"{_WHOLE}:{self.upload.key}"] if self.upload.lms == "blackboard" else []
        return whole if self.upload.is_id_guessed else [*whole, self.key]


def enrol(
    arrivals: list[Arrival],
    roster: Roster | None,
    known: Iterable[Identity],
    kept: Iterable[Submission],
) -> Class:
    away = {each.student: each for each in known}
    taken = list(away)
    _recognise(arrivals, away, roster)
    new = [each for each in arrivals if not each.known]
    labels = [(each.upload.label, each.upload.key) for each in new]
    for arrival, student in zip(new, unique_ids(labels, taken), strict=True):
        arrival.submission.student = student
    found = Class([each.submission for each in arrivals], [])
    for arrival in arrivals:
        _identify(arrival)
    if roster:
        _follow_roster(found, arrivals, roster, away, taken)
        here = {each.submission.student for each in arrivals}
        earlier = [each for each in kept if each.student not in here and not each.roster_only]
        _update(found, earlier, roster, away)
    namesakes = {fold(student): student for student in taken}
    for arrival in new:
        other = namesakes.get(fold(safe_id(arrival.upload.label)))
        if other and not arrival.known and not arrival.upload.lms:
            found.warnings.append(
                f"{arrival.submission.student} is taken to be another student than {other}. If "
                f"they are one person, name the file or folder {other} and grade again."
            )
    found.submissions.sort(key=lambda each: (fold(each.student), each.student))
    return found


def _recognise(arrivals: list[Arrival], away: dict[str, Identity], roster: Roster | None) -> None:
    """Find those who were here before, the surest sign first, and take them out of `away`."""
    by_key: dict[str, list[Identity]] = defaultdict(list)
    for identity in away.values():
        for key in identity.keys:
            by_key[key].append(identity)

    def with_key(arrival: Arrival) -> list[Identity]:
        found = next(filter(None, (by_key[key] for key in arrival.keys)), [])
        # A guessed username is good enough only where the whole name was never stored.
        guessed = [e for e in by_key[arrival.key] if _WHOLE not in map(kind_of, e.keys)]
        return found or guessed

    def by_key_and_name(arrival: Arrival) -> list[Identity]:
        return [each for each in with_key(arrival) if each.name == arrival.submission.name]

    def by_key_alone(arrival: Arrival) -> list[Identity]:
        return [each for each in with_key(arrival) if _may_be_renamed(arrival, each, roster)]

    def by_id(student: Callable[[Upload], str]) -> Callable[[Arrival], list[Identity]]:
        def named(arrival: Arrival) -> list[Identity]:
            identity = None if arrival.upload.lms else away.get(student(arrival.upload))
            return [identity] if identity else []

        return named

    # A plain name that had to be changed to make an id may have come from another name too.
    plain = by_id(lambda upload: safe_id(upload.label))

    def by_plain_name(arrival: Arrival) -> list[Identity]:
        label = normalize("NFC", arrival.upload.label)
        return [each for each in plain(arrival) if each.student == label or not each.keys]

    by_suffix = by_id(lambda upload: suffixed(safe_id(upload.label), upload.key))
    for sign in (by_key_and_name, by_key_alone, by_suffix, by_plain_name):
        fits = {
            arrival: [each for each in sign(arrival) if each.student in away]
            for arrival in arrivals
            if not arrival.known
        }
        claims = Counter(each.student for found in fits.values() for each in found)
        for arrival, found in fits.items():
            if len(found) == 1 and claims[found[0].student] == 1:
                arrival.known = away.pop(found[0].student)


def _may_be_renamed(arrival: Arrival, known: Identity, roster: Roster | None) -> bool:
    """Moodle numbers groups and participants apart, so there a number can stand for two."""
    if arrival.upload.lms != "moodle":
        return True
    old, new = known.name or "", arrival.submission.name or ""
    groups = {words_of(person.group) for person in roster.people if person.group} if roster else ()
    if words_of(new) in groups:
        return known.roster_key is None and bool(set(words_of(old)) & set(words_of(new)))
    if words_of(old) in groups:
        return False
    is_listed = known.roster_key == arrival.key
    was_hidden = words_of(old) == ("participant",)
    return is_listed or was_hidden or bool(set(words_of(old)) & set(words_of(new)))


def _identify(arrival: Arrival) -> None:
    submission = arrival.submission
    known = arrival.known or Identity(student=submission.student)
    submission.student = known.student
    # Work that came by another road still goes back to the LMS.
    if not arrival.upload.lms or (arrival.upload.is_id_guessed and known.lms == "blackboard"):
        submission.lms, submission.lms_id = known.lms, known.lms_id
        submission.upload_name = known.upload_name
    submission.name = submission.name or known.name
    submission.identity = Identity(
        student=known.student,
        name=submission.name,
        lms=submission.lms,
        lms_id=submission.lms_id,
        login=arrival.upload.login or known.login,
        upload_name=submission.upload_name,
        keys=list(dict.fromkeys([*known.keys, *arrival.keys])),
        roster_key=known.roster_key,
    )


def _follow_roster(
    found: Class,
    arrivals: list[Arrival],
    roster: Roster,
    away: dict[str, Identity],
    taken: list[str],
) -> None:
    """Give submissions the roster's names, and add those who are not in the download."""
    matches = match([each.submission.identity for each in arrivals], roster)
    past = match(list(away.values()), roster)
    earlier = _earlier_ids(away, past)
    for arrival in arrivals:
        submission = arrival.submission
        people = matches.people.get(submission.student, [])
        problem = matches.problems.get(submission.student)
        is_group = submission.student in matches.groups
        before = list({e.student: e for person in people for e in earlier[person]}.values())
        if before and not arrival.known and people[0].choice != submission.student:
            with_work = [each for each in before if each.keys]
            same = [e for e in with_work or before if past.fits[e.student] == people]
            if len(same) == 1 and (is_group or not _is_another(arrival, same[0])):
                arrival.known = same[0]
                before.remove(same[0])
                _identify(arrival)
            elif with_work:
                problem = (
                    f"{submission.student} matches {people[0]} on the roster, but so does "
                    f"{', '.join(each.student for each in with_work)}. {BY_HAND}"
                )
        if not problem:
            found.replaced += [each.student for each in before if not each.keys]
        found.warnings += apply_roster(submission, roster, problem or people, is_group)
    found.submissions += _absent(matches, roster, earlier, taken, found.submissions)
    if roster.lms == "moodle" and roster.table.column(*STATUS_HEADINGS) is None:
        found.warnings.append(
            f'{roster.table.name} has no column called "Status", so lateness is unknown.'
        )


def _update(
    found: Class, kept: list[Submission], roster: Roster, away: dict[str, Identity]
) -> None:
    """Tell earlier work what a newer roster says, as of an extension."""
    kept = [
        each for each in kept if each.student in away and (each.lms or each.status != "missing")
    ]
    present = [each for each in found.submissions if not each.roster_only]
    identities = [*(away[each.student] for each in kept), *(each.identity for each in present)]
    matches = match(identities, roster)
    for each in kept:
        each.identity = away[each.student]
        fit = matches.problems.get(each.student) or matches.people[each.student]
        found.warnings += apply_roster(each, roster, fit, each.student in matches.groups)


def _is_another(arrival: Arrival, known: Identity) -> bool:
    """An LMS gives one person one id."""
    return arrival.upload.lms is not None and kind_of(arrival.key) in map(kind_of, known.keys)


def _earlier_ids(away: dict[str, Identity], past: Matches) -> dict[Person, list[Identity]]:
    """Who on the roster already has an id, though no submission here has been tied to it."""
    earlier: dict[Person, list[Identity]] = defaultdict(list)
    for identity in sorted(away.values(), key=lambda each: not each.keys):
        people = past.fits[identity.student]
        if len(people) == 1 or identity.student in past.groups:
            for person in people:
                earlier[person].append(identity)
    return earlier


def _absent(
    matches: Matches,
    roster: Roster,
    earlier: dict[Person, list[Identity]],
    taken: Sequence[str],
    present: Sequence[Submission],
) -> list[Submission]:
    new = [person for person in matches.absent if not earlier[person]]
    labels = [(roster.label(person), person.lms_id or str(person)) for person in new]
    ids = unique_ids(labels, [*taken, *(each.student for each in present)])
    for student, person in zip(ids, new, strict=True):
        earlier[person] = [
            Identity(student=student, name=person.name or None, roster_key=person.key)
        ]
    here = {each.student for each in present}
    absent: dict[str, Submission] = {}
    for person in matches.absent:
        identity = earlier[person][0]
        if identity.student not in here:
            absent[identity.student] = Submission(
                identity.student,
                name=identity.name or person.name or None,
                status="missing",
                problem="On the roster, but nothing was handed in.",
                identity=identity,
                roster_only=True,
            )
    return list(absent.values())

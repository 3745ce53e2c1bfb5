"""Giving each submission its student id: the one its author had before, or one never used."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from grader.enrolment.roster_matching import BY_HAND, Matches, match
from grader.intake.names import fold, safe_id, suffixed, unique_ids
from grader.intake.submission import Identity, Submission, Upload
from grader.lms.roster import Person, Roster, kind_of
from grader.lms.systems import system_of


@dataclass
class Enrolment:
    """The submissions of a class, each under its student id."""

    submissions: list[Submission]
    warnings: list[str]
    """For the instructor."""
    replaced: list[str] = field(default_factory=list)
    """Known ids that only the roster gave, of people whose work is now under another id."""


@dataclass(eq=False)
class Incoming:
    """A submission in this download, while its id is being decided."""

    submission: Submission
    upload: Upload
    known: Identity | None = None

    @property
    def key(self) -> str:
        if self.upload.lms and self.upload.lms_id:
            return system_of(self.upload.lms).key_of(self.upload.lms_id)
        return f"file:{self.upload.key}"

    @property
    def keys(self) -> list[str]:
        """What to know the student by in later downloads: never an id that was only guessed."""
        alias = [self.upload.alias] if self.upload.alias else []
        return alias if self.upload.is_id_guessed else [*alias, self.key]


def enrol(
    downloaded: list[Incoming],
    roster: Roster | None,
    known: Iterable[Identity],
    kept: Iterable[Submission],
) -> Enrolment:
    away = {each.student: each for each in known}
    taken = list(away)
    _recognise(downloaded, away, roster)
    new = [each for each in downloaded if not each.known]
    labels = [(each.upload.label, each.upload.key) for each in new]
    for incoming, student in zip(new, unique_ids(labels, taken), strict=True):
        incoming.submission.student = student
    found = Enrolment([each.submission for each in downloaded], [])
    for incoming in downloaded:
        _identify(incoming)
    if roster:
        _follow_roster(found, downloaded, roster, away, taken)
        here = {each.submission.student for each in downloaded}
        earlier = [each for each in kept if each.student not in here and not each.roster_only]
        _update(found, earlier, roster, away)
    namesakes = {fold(student): student for student in taken}
    for incoming in new:
        other = namesakes.get(fold(safe_id(incoming.upload.label)))
        if other and not incoming.known and not incoming.upload.lms:
            found.warnings.append(
                f"{incoming.submission.student} is taken to be another student than {other}. If "
                f"they are one person, name the file or folder {other} and grade again."
            )
    found.submissions.sort(key=lambda each: (fold(each.student), each.student))
    return found


def _recognise(
    downloaded: list[Incoming], away: dict[str, Identity], roster: Roster | None
) -> None:
    """Find those who were here before, the surest sign first, and take them out of `away`."""
    by_key: dict[str, list[Identity]] = defaultdict(list)
    for identity in away.values():
        for key in identity.keys:
            by_key[key].append(identity)

    def with_key(incoming: Incoming) -> list[Identity]:
        found = next(filter(None, (by_key[key] for key in incoming.keys)), [])
        # A guessed id is good enough only where no alias was ever stored.
        alias = kind_of(incoming.upload.alias or "")
        guessed = [e for e in by_key[incoming.key] if alias not in map(kind_of, e.keys)]
        return found or guessed

    def by_key_and_name(incoming: Incoming) -> list[Identity]:
        return [each for each in with_key(incoming) if each.name == incoming.submission.name]

    def by_key_alone(incoming: Incoming) -> list[Identity]:
        system, name = system_of(incoming.upload.lms), incoming.submission.name or ""
        return [
            e for e in with_key(incoming) if system.may_be_renamed(e, name, incoming.key, roster)
        ]

    def by_id(student: Callable[[Upload], str]) -> Callable[[Incoming], list[Identity]]:
        def named(incoming: Incoming) -> list[Identity]:
            identity = None if incoming.upload.lms else away.get(student(incoming.upload))
            return [identity] if identity else []

        return named

    # A plain name that had to be changed to make an id may have come from another name too.
    plain = by_id(lambda upload: safe_id(upload.label))

    def by_plain_name(incoming: Incoming) -> list[Identity]:
        label = normalize("NFC", incoming.upload.label)
        return [each for each in plain(incoming) if each.student == label or not each.keys]

    by_suffix = by_id(lambda upload: suffixed(safe_id(upload.label), upload.key))
    for sign in (by_key_and_name, by_key_alone, by_suffix, by_plain_name):
        fits = {
            incoming: [each for each in sign(incoming) if each.student in away]
            for incoming in downloaded
            if not incoming.known
        }
        claims = Counter(each.student for found in fits.values() for each in found)
        for incoming, found in fits.items():
            if len(found) == 1 and claims[found[0].student] == 1:
                incoming.known = away.pop(found[0].student)


def _identify(incoming: Incoming) -> None:
    submission = incoming.submission
    known = incoming.known or Identity(student=submission.student)
    submission.student = known.student
    # Work that came by another road still goes back to the LMS.
    if not incoming.upload.lms or (
        incoming.upload.is_id_guessed and known.lms == incoming.upload.lms
    ):
        submission.lms, submission.lms_id = known.lms, known.lms_id
        submission.upload_name = known.upload_name
    submission.name = submission.name or known.name
    submission.identity = Identity(
        student=known.student,
        name=submission.name,
        lms=submission.lms,
        lms_id=submission.lms_id,
        login=incoming.upload.login or known.login,
        upload_name=submission.upload_name,
        keys=list(dict.fromkeys([*known.keys, *incoming.keys])),
        roster_key=known.roster_key,
    )


def _follow_roster(
    found: Enrolment,
    downloaded: list[Incoming],
    roster: Roster,
    away: dict[str, Identity],
    taken: list[str],
) -> None:
    """Give submissions the roster's names, and add those who are not in the download."""
    matches = match([each.submission.identity for each in downloaded], roster)
    past = match(list(away.values()), roster)
    earlier = _earlier_ids(away, past)
    for incoming in downloaded:
        submission = incoming.submission
        people = matches.people.get(submission.student, [])
        problem = matches.problems.get(submission.student)
        is_group = submission.student in matches.groups
        before = list({e.student: e for person in people for e in earlier[person]}.values())
        if before and not incoming.known and people[0].choice != submission.student:
            with_work = [each for each in before if each.keys]
            same = [e for e in with_work or before if past.fits[e.student] == people]
            if len(same) == 1 and (is_group or not _is_another(incoming, same[0])):
                incoming.known = same[0]
                before.remove(same[0])
                _identify(incoming)
            elif with_work:
                problem = (
                    f"{submission.student} matches {people[0]} on the roster, but so does "
                    f"{', '.join(each.student for each in with_work)}. {BY_HAND}"
                )
        if not problem:
            found.replaced += [each.student for each in before if not each.keys]
        found.warnings += _apply_roster(submission, roster, problem or people, is_group)
    found.submissions += _absent(matches, roster, earlier, taken, found.submissions)
    found.warnings += system_of(roster.lms).roster_warnings(roster.table)


def _apply_roster(
    submission: Submission, roster: Roster, fit: list[Person] | str, is_group: bool
) -> list[str]:
    """Note on a submission its authors, or why they are not known, and return warnings."""
    submission.drop_flags("roster")
    if isinstance(fit, str):
        submission.flags.append(("roster", fit))
        return [fit]
    if not is_group:
        submission.name = submission.identity.name = submission.name or fit[0].name or None
        submission.identity.roster_key = fit[0].key
    return system_of(roster.lms).apply_status(submission, roster.table, fit)


def _update(
    found: Enrolment, kept: list[Submission], roster: Roster, away: dict[str, Identity]
) -> None:
    """Apply a newer roster, which may show an extension, to work from earlier downloads."""
    kept = [
        each for each in kept if each.student in away and (each.lms or each.status != "missing")
    ]
    present = [each for each in found.submissions if not each.roster_only]
    identities = [*(away[each.student] for each in kept), *(each.identity for each in present)]
    matches = match(identities, roster)
    for each in kept:
        each.identity = away[each.student]
        fit = matches.problems.get(each.student) or matches.people[each.student]
        found.warnings += _apply_roster(each, roster, fit, each.student in matches.groups)


def _is_another(incoming: Incoming, known: Identity) -> bool:
    """Whether the same LMS knows them under another id, which makes them another person."""
    return incoming.upload.lms is not None and kind_of(incoming.key) in map(kind_of, known.keys)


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
    labels = [(system_of(roster.lms).label(person), person.lms_id or str(person)) for person in new]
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

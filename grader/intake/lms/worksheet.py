"""The status column of Moodle's grading worksheet, which is in the teacher's language."""

import re
from dataclasses import dataclass

from grader.intake.names import fold

STATUS_HEADINGS = (
    *("Status", "Statut", "Estado", "Estatus", "Estat", "Stato", "Stan", "Durum"),
    *("Статус", "ステータス", "状态", "狀態"),
)

# These are written as `fold` leaves them. Days are read in every language whose "late" is.
_LATE = re.compile(
    r"\b(late|spat|spater|verspatet|laat|retard|tard|tarde|retraso|despues|atrasado|ritardo)\b"
)
_DAYS = re.compile(r"([0-9]{1,4}) (?:days?|tage?n?|dag(?:en)?|jours?|dias?|dies|giorn[oi])\b")
_YEARS = re.compile(r"([0-9]{1,2}) (?:years?|jahre?|jaar|ans?|anos?|anys?|ann[oi])\b")
_OVERDUE = re.compile(r"overdue|uberfallig|early")
_ABSENT = re.compile(r"no submission|keine abgabe|pas de travail|sin en|geen ingestuurd")
_DATE = re.compile(r"[0-9]{4}")
# In every language seen, a draft alone has a remark in brackets: "Draft (not submitted)".
_DRAFT = re.compile(r"\D*[(\uff08]\D*[)\uff09]|draft\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Status:
    days_late: int = 0
    """Days begun."""
    is_draft: bool = False
    is_absent: bool = False
    unread: str = ""
    """A part that gives a length of time, in words that are not known."""


def read_status(text: str) -> Status:
    """Its parts are joined by dashes: the state first, then lateness, an extension and more."""
    parts = [part.strip() for part in re.split(r"\s-(?:\s|$)", text)]
    if _ABSENT.match(fold(parts[0])):
        return Status(is_absent=True)
    is_draft = _DRAFT.fullmatch(parts[0]) is not None
    for part in parts:
        words = fold(part)
        if not re.search(r"\d", words):
            if re.search(r"\blate\b", words):
                return Status(1, is_draft)
        elif not _DATE.search(words) and not _OVERDUE.search(words):
            if not _LATE.search(words):
                return Status(0, is_draft, unread=part)
            # Moodle rounds down, so "4 days" is in the fifth.
            days = sum(map(int, _DAYS.findall(words))) + 365 * sum(map(int, _YEARS.findall(words)))
            return Status(days + 1, is_draft)
    return Status(0, is_draft)

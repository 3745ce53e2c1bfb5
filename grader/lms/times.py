"""Times as nbgrader and Classroom 50 write them."""

import re
from datetime import UTC, datetime, timedelta, timezone

# Hours east of UTC. Abbreviations that several zones share (CST, IST, BST, PST) are not here.
_ZONES = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"MSK": 3, "SAST": 2, "HKT": 8, "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PDT": -7, "HST": -10},
}
_ZONE = re.compile(r"(.*\d) +([A-Za-z][A-Za-z/_]*|[+-][0-9:]+)")


def read_time(text: str) -> datetime | None:
    """In UTC if no zone is given; a clock time if the zone's offset is not known."""
    found = _ZONE.fullmatch(text.strip())
    clock, zone = found.groups() if found else (text.strip(), "")
    try:
        time = datetime.fromisoformat(clock + zone if zone.startswith(("+", "-")) else clock)
    except ValueError:
        return None
    if time.tzinfo or (zone and zone not in _ZONES):
        return time
    return time.replace(tzinfo=timezone(timedelta(hours=_ZONES[zone])) if zone else UTC)


def doubt_about(text: str) -> str | None:
    """What the instructor should know of a time that could not be read in full."""
    time = read_time(text)
    if time is None:
        return f"The timestamp {text.strip()[:60]!r} cannot be read, so its lateness is unknown."
    if time.tzinfo is None:
        return (
            f"The offset of the time zone {text.split()[-1][:40]} is not known, so those "
            "timestamps are compared with `due` as clock times. Give `due` in that zone."
        )
    return None

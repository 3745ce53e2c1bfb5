"""Student ids: safe as folder names and in spreadsheets, and never shared."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

_DEVICES = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.I)
_MAX_BYTES = 100


def fold(text: str) -> str:
    """The text without its letter case and accents."""
    letters = unicodedata.normalize("NFKD", text.upper().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def safe_id(name: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(name.split()))
    text = "".join(c if c.isprintable() and c not in '<>:"/\\|?*' else "_" for c in text)
    text = text.encode("utf-8")[:_MAX_BYTES].decode("utf-8", "ignore").rstrip(". ")
    text = re.sub(r"^[=+\-@.']", "_", text)
    return f"_{text}" if not text or _DEVICES.fullmatch(text) else text


def unique_ids(people: Sequence[tuple[str, str]], taken: Collection[str] = ()) -> list[str]:
    """An id for each (name, key), where the key is what tells namesakes apart.

    All who share a name get a suffix that comes from their own key. So an id never passes, with
    the instructor's marks, to a namesake who hands in later.
    """
    plain = [safe_id(name) for name, _ in people]
    used = set(map(fold, taken))
    shared = {name for name, count in Counter(map(fold, plain)).items() if count > 1} | used
    used |= set(map(fold, plain))
    ids = []
    for student, (_, key) in zip(plain, people, strict=True):
        if fold(student) in shared:
            student = suffixed(student, key)
            while fold(student) in used:
                student += "x"
            used.add(fold(student))
        ids.append(student)
    return ids


def suffixed(student: str, key: str) -> str:
    digest = hashlib.sha256(key.encode("utf-8")).hexdigest()[:6]
    return f"{student}-{key if re.fullmatch(r'[0-9]{1,12}', key) else digest}"


def words_of(text: str) -> tuple[str, ...]:
    """The words and numbers of a name or title, without letter case and accents."""
    return tuple(re.findall(r"\d+|[^\W\d_]+", fold(text)))


def unpadded(text: str) -> str:
    """A number without the zeros that a spreadsheet drops or adds: 007 and 7.0 are 7."""
    found = re.fullmatch(r"([0-9]+)(?:\.0+)?", text)
    return (found[1].lstrip("0") or "0") if found else text


def listed(names: Sequence[str]) -> str:
    """Names for a message, of which there may be hundreds."""
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")

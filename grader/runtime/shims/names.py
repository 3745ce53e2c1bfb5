"""What a file's name says about which of the assignment's files is meant."""

from __future__ import annotations

import os
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

ADDRESS = re.compile(r"\s*(https?|ftp|s3|gs|hf)://", re.IGNORECASE)
TABLES = (".csv", ".tsv", ".data")
# Words that say which part of a data set a file is.
PARTS = {
    "train": "train training",
    "test": "test testing",
    "validation": "val valid validation holdout",
    "submission": "submission submissions",
    "answers": "answers solution solutions labels",
}
# Words in the name of a file that was made from the data.
DERIVED = re.compile(
    r"clean(ed)?|(pre)?processed|prepared|encoded|scaled|imputed|filtered|merged|final|new|"
    r"features?|pred(s|ictions?)?|results?|out(put)?|x|y"
)
# Words that a copy of a file gains or loses.
FILLER = frozenset({"copy", "of", "data", "dataset", "set", "raw"})
# Well-known data sets, each with a heading that only it has.
WELL_KNOWN = {
    "tips": "totalbill",
    "iris": "sepal",
    "titanic": "survived",
    "penguins": "flipper",
    "diamonds": "carat",
    "mtcars": "qsec",
    "gapminder": "lifeexp",
}


def as_text(path: Any) -> str | None:
    """A path or address as text; None for a buffer, a descriptor or anything else."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    return text if isinstance(text, str) and text and not {"\0", "\n"} & set(text) else None


def name_of(text: str) -> str:
    """The last part of an address, or of any system's path, in lower case."""
    if ADDRESS.match(text):
        text = unquote(urlsplit(text.strip()).path)
    return PurePosixPath(text.replace("\\", "/")).name.lower()


def words_of(name: str) -> frozenset[str]:
    """The words of a name that tell files apart: `Copy of Training-data (1).csv` has `train`."""
    stem = re.sub(r"(\s*\(\d+\))?(\.[a-z][a-z0-9]{1,6}){0,2}$", "", name.lower(), count=1)
    stem = re.sub(r"(train|test)(?=data|set)", r"\1 ", stem)
    words = set(re.findall(r"[^\W\d_]+|\d+", stem)) - FILLER
    return frozenset(next((p for p in PARTS if w in PARTS[p].split()), w) for w in words)


def near(name: str, names: list[str]) -> str | None:
    """The one of `names` that this is plainly another name for, as `titanic_train.csv` is."""
    words = words_of(name)
    same = [other for other in names if words and words_of(other) == words]
    if not same and (part := words & PARTS.keys()) and words != {"submission"}:
        same = [
            other
            for other in names
            if words_of(other) & PARTS.keys() == part
            and not any(DERIVED.fullmatch(word) for word in words - words_of(other))
            and not any(word.isdigit() for word in words_of(other) - words)
        ]
    return same[0] if len(same) == 1 else None


def is_another_part(name: str, data: str) -> bool:
    """Whether a name says that it is a part which the file `data` is not, such as a test set."""
    return bool((words_of(name) - words_of(data)) & (PARTS.keys() - {"train"}))


def is_sample_submission(name: str) -> bool:
    """Whether it names the example of a submission that comes with a competition's data."""
    return bool(
        re.search(r"(sample|gender|example)[\W_]?submission|submission.?(sample|example)", name)
    )


def is_another_data_set(name: str, data: str, top: str) -> bool:
    """Whether a name is that of a well-known data set which `data`, starting with `top`, is not."""
    letters = re.sub(r"[^a-z]", "", top.lower())
    named = (words_of(name) - words_of(data)) & WELL_KNOWN.keys()
    return any(WELL_KNOWN[word] not in letters for word in named)

"""The model families that a text names, and where a notebook's code first builds each."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass

from grader.definitions import FAMILIES
from grader.evidence.text.sentences import MAX_CELL
from grader.intake.notebook import Cell
from grader.intake.python_source import without_comments

MODEL = r"@[\w+]+"
"""A model in marked text, such as `@forest`, or a list of them, such as `@forest+svm`."""

_LOOK_ALIKES = (
    r"(?:many|multiple|several|more|its|\d+|hundreds of|lots? of) (?:\w+ ){0,2}trees"
    r"|(?:ensemble|number|collection|average|group|set|bunch) of (?:\w+ )?trees"
    r"|(?:decision )?tree (?:based|ensembles?|methods|models)|(?:each|every) tree"
    r"|non ?linear(?: \w+)?|(?:is|are) not linear(?! reg| model)"
    r"|one tree's|(?<=thanks to )bagging|(?<=because of )bagging|(?<=due to )bagging"
    r"|(?:data|relationships?) (?:is|are|was) (?:\w+ )?linear|bagging(?= (?:reduc|lower|cut|help))"
)
_LINEAR_OR_LOGISTIC = (
    r"lr|linear (?:model|one|classifier|baseline|fit)"
    r"|linear(?= ?(?:[,.:;>|)]|$)| (?:and|is|was|did|has|had|wins|won)\b)"
)
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=\w)[-_](?=\w)|@")
_TROPHY = re.compile("^[🏆🥇] ?|[🏆🥇]$")
_CLASS_CALL = re.compile(r"\b(?!Linear\()([A-Z]\w{2,40})\(")  # `Linear` is a network's layer.


def fold(text: str) -> str:
    """The text in lower case, with `RandomForest`, `random_forest` and the like as two words."""
    text = _TROPHY.sub(lambda found: "best: " if found.start() == 0 else " best ", text)
    return _JOINT.sub(" ", text).lower().replace("\u2019", "'")


def mark_models(text: str, lr: str = "linear") -> str:
    """The folded text with `@family` for each model's name. `lr` is the family that "LR" means.

    Of two names that start at the same word, the longer counts.
    """
    folded = fold(text)
    any_name, names = _names(lr)
    marked, end = "", 0
    while found := any_name.search(folded, end):
        matches = [
            (m, name) for name, pattern in names if (m := pattern.match(folded, found.start()))
        ]
        match, family = max(matches, key=lambda candidate: candidate[0].end())
        marked += folded[end : match.start()] + (f"@{family}" if family else match[0])
        end = match.end()
    return marked + folded[end:]


def models_in(marked: str) -> list[str]:
    """The families in marked text, each once, in order."""
    return list(dict.fromkeys(re.findall(r"\w+", " ".join(re.findall(MODEL, marked)))))


def built_in(code: str) -> list[str]:
    """The families whose classes this code calls."""
    code = without_comments(code[:MAX_CELL]).replace("Dense(", "MLP(")  # Keras names only layers.
    classes = dict.fromkeys(_CLASS_CALL.findall(code))
    return [*dict.fromkeys(family for name in classes for family in models_in(mark_models(name)))]


@functools.cache
def _names(lr: str) -> tuple[re.Pattern[str], list[tuple[str, re.Pattern[str]]]]:
    """A pattern for any name, and each family's own. Look-alikes have the empty family."""
    aliases = [(family.name, alias) for family in FAMILIES.values() for alias in family.aliases]
    aliases += [("", _LOOK_ALIKES), (lr, _LINEAR_OR_LOGISTIC)]
    any_name = re.compile(rf"\b(?:{'|'.join(alias for _, alias in aliases)})\b")
    return any_name, [(name, re.compile(rf"(?:{alias})\b")) for name, alias in aliases]


@dataclass(frozen=True)
class Timeline:
    """The cells in which models are built. Text before such a cell cannot report on its model."""

    built: Mapping[int, list[str]]
    first: Mapping[str, int]
    start: int
    """The first cell that builds a model."""
    end: int
    """The last cell that brings in a new family."""

    @classmethod
    def of(cls, cells: list[Cell]) -> "Timeline":
        built = {c.number: f for c in cells if c.kind == "code" and (f := built_in(c.source))}
        first = {family: number for number in reversed(built) for family in built[number]}
        return cls(built, first, min(built, default=0), max(first.values(), default=0))

    @property
    def lr(self) -> str:
        """The family that "LR" means in this notebook."""
        return "logistic" if "logistic" in self.first and "linear" not in self.first else "linear"

    def too_early(self, family: str, cell: int) -> bool:
        return cell < self.first.get(family, self.start)

    def can_compare(self, cell: int) -> bool:
        """Whether two families, or all that there are, have been tried by this cell."""
        return sum(first <= cell for first in self.first.values()) >= min(2, len(self.first))

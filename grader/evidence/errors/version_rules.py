"""The rules in version_rules.yaml, which blame an error on a library's version."""

import functools
import re
from importlib import resources
from typing import Any

import yaml
from pydantic import BaseModel

from grader.evidence.errors.failure import EVERY_SET, Cause, Failure, version_numbers

_SHARED = re.compile(r"<(\w+)>")


class VersionRule(BaseModel, frozen=True, extra="forbid"):
    """One change in a library. The head of version_rules.yaml explains the fields."""

    advice: str
    error: str = ""
    keyword: str = ""
    name: str = ""
    attribute: str = ""
    of: str = ""
    statement: str = ""
    earlier: str = ""
    since: dict[str, str] = {}
    before: dict[str, str] = {}
    if_it_worked: bool = False
    undefined: bool = False
    silent: bool = False
    example: str
    under: dict[str, str] = {}
    raises: str = ""

    def fits(self, failure: Failure) -> bool:
        messages = (
            (self.error, "{}"),
            (
                self.keyword,
                r"(?:unexpected keyword argument|Invalid parameter|has no property) '?(?:{})\b",
            ),
            (self.name, r"(?:cannot import name|has no attribute) '(?:{})'"),
            (self.attribute, rf"(?:{self.of})[\w.]*'(?: object)? has no attribute '(?:{{}})'"),
        )
        return bool(
            self.undefined == (failure.error.name == "NameError")
            and any(re.search(form.format(part), failure.text) for part, form in messages if part)
            and re.search(self.statement, failure.statement)
            and all(map(self._fails_on, [failure.versions, *failure.also_on]))
            and (failure.worked_for_student or not self.if_it_worked)
            and re.search(self.earlier.replace("<name>", re.escape(failure.quoted)), failure.inputs)
        )

    def _fails_on(self, versions: dict[str, str]) -> bool:
        def version(package: str) -> tuple[int, ...]:  # An unknown one counts as the newest.
            return version_numbers(versions.get(package, "")) or (999,)

        return all(version(p) >= version_numbers(v) for p, v in self.since.items()) and all(
            version(p) < version_numbers(v) for p, v in self.before.items()
        )


@functools.cache
def read_rules(file: str) -> Any:
    """A YAML file of this package. It is read when a notebook first has an error."""
    text = resources.files(__package__).joinpath(file).read_text("utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@functools.cache
def version_rules() -> tuple[VersionRule, ...]:
    """Every rule in order, with the shared patterns put in."""
    content = read_rules("version_rules.yaml")
    shared = {name: f"(?:{pattern})" for name, pattern in content["patterns"].items()}

    def expanded(rule: dict[str, Any]) -> dict[str, Any]:
        keys = rule.keys() & {"error", "statement", "earlier"}
        return rule | {k: _SHARED.sub(lambda m: shared.get(m[1], m[0]), rule[k]) for k in keys}

    return tuple(VersionRule(**expanded(rule)) for rule in content["rules"])


def version_cause(failure: Failure) -> Cause | None:
    fitting = (rule for rule in version_rules() if rule.fits(failure))
    return next((Cause(rule.advice, True, sets=EVERY_SET) for rule in fitting), None)

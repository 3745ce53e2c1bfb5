"""From a YAML file to a rubric, or to an error that names the entry and the key."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from grader.assignment.rubric import FORMAT, Rubric
from grader.errors import InputError

MAX_BYTES = 256_000
MAX_DEPTH = 20
MAX_VALUES = 50_000
"""With every alias written out."""


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where YAML would silently keep the last."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    ids = [value.value for name, value in node.value if name.value == "id"]
                    entry = f"criterion {ids[0]!r}: " if ids and isinstance(ids[0], str) else ""
                    raise _fault(f"{entry}{key.value}: this key is given twice", key)
                seen.add(key.value)
        return node


def load_rubric(path: Path) -> Rubric:
    try:
        with path.open("rb") as file:
            return parse_rubric(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"Cannot read the rubric {path}: {error.strerror}.") from error


def parse_rubric(content: bytes, name: str) -> Rubric:
    document = _document(content, name)
    if not isinstance(document, dict):
        raise InputError(f"{name} is not a rubric: expected keys such as name, title and criteria.")
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{name}: format: {version} is newer than this grader reads ({FORMAT}). Upgrade grader."
        )
    try:
        return Rubric.model_validate(document)
    except ValidationError as error:
        lines = [line for found in error.errors() for line in _describe(found, document)]
        listed = "".join(f"\n  {line[:400]}" for line in lines[:10])
        more = f"\n  and {len(lines) - 10} more" if len(lines) > 10 else ""
        raise InputError(f"The rubric {name} cannot be used:{listed}{more}") from error


def _document(content: bytes, name: str) -> object:
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is too large for a rubric: the limit is {MAX_BYTES // 1000} kB.")
    try:
        _check_shape(content)
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"The rubric {name}{line}: {error.problem}.") from error
    except yaml.YAMLError as error:
        raise InputError(f"The rubric {name} is not plain text. Save it as UTF-8.") from error
    except (ValueError, OverflowError) as error:
        raise InputError(f"The rubric {name} has an impossible date or number: {error}.") from error


def _check_shape(content: bytes) -> None:
    """Measure the document from its events, before anything is built from it."""
    total = 0
    sizes: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, yaml.SafeLoader):
        if getattr(event, "tag", None):
            raise _fault("a rubric has no ! tags; put text that starts with ! in quotes", event)
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # inside itself, an alias has no end
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unclosed.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, 1)
        else:
            total += 1
        if len(unclosed) > MAX_DEPTH:
            raise _fault(f"nested more than {MAX_DEPTH} levels deep", event)
        if total > MAX_VALUES:
            raise _fault(f"more than {MAX_VALUES:,} values, with aliases written out", event)


def _fault(problem: str, at: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)


def _describe(error: ErrorDetails, document: dict[Any, Any]) -> list[str]:
    place = list(error["loc"])
    if len(place) > 1 and place[0] == "criteria" and isinstance(place[1], int):
        entry = document["criteria"][place[1]]
        named = isinstance(entry, dict) and isinstance(entry.get("id"), str)
        place = [f"criterion {entry['id']!r}" if named else f"criterion {place[1] + 1}", *place[2:]]
    context = error.get("ctx", {})
    match error["type"]:
        case "missing":
            problem = "this key is required"
        case "extra_forbidden":
            problem = "unknown key; check its spelling and indentation"
        case "model_type" | "model_attributes_type":
            problem = "expected keys and values here"
        case "value_error":
            problem = str(context["error"])
        case _:
            problem = error["msg"].replace("Input should", "should")
            if not isinstance(error["input"], list | dict):
                problem += f" (found {error['input']!r:.60})"
    prefix = "".join(
        f"item {part + 1}: " if isinstance(part, int) else f"{part}: " for part in place
    )
    return [prefix + line for line in problem.split("\n")]

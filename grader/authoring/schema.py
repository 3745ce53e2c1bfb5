"""The JSON Schema of a rubric, for editors. `python -m grader.authoring.schema` prints it."""

import json
from typing import Any

from grader.assignment.rubric import Rubric

FILE_NAME = "rubric.schema.json"


def schema_text() -> str:
    schema: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema |= Rubric.model_json_schema()
    keys = schema["properties"]
    # A few keys are read in more forms than their types show.
    for key in ("tests", "files"):
        schema["$defs"]["Pytest"]["properties"][key]["type"] = ["array", "string"]
    keys["due"]["anyOf"] = [{"type": "string", "pattern": r"^\d{4}-\d\d-\d\d"}, {"type": "null"}]
    keys["late_penalty"]["anyOf"].append({"type": "number", "minimum": 0, "maximum": 1})
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")

"""The JSON Schema of a rubric, for editors. `python -m grader.authoring.schema` prints it."""

import json
from typing import Annotated, Any, Union

from pydantic import Field, create_model

from grader.assignment.criteria import CHECKS
from grader.assignment.rubric import MAX_CRITERIA, Rubric

FILE_NAME = "rubric.schema.json"


def schema_text() -> str:
    """The schema of a rubric that may use every installed check, family and metric."""
    checks: Any = Union[*CHECKS.values()]
    criteria: Any = list[Annotated[checks, Field(discriminator="check")]]
    model = create_model(
        "Rubric", __base__=Rubric, criteria=(criteria, Field(min_length=1, max_length=MAX_CRITERIA))
    )
    schema: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema |= model.model_json_schema()
    keys = schema["properties"]
    # These keys are read in more forms than their types show.
    keys["due"]["anyOf"] = [{"type": "string", "pattern": r"^\d{4}-\d\d-\d\d"}, {"type": "null"}]
    keys["late_penalty"]["anyOf"].append({"type": "number", "minimum": 0, "maximum": 1})
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")

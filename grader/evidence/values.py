"""What each cell left in small variables, and the end of a long output. One may be an answer."""

from collections.abc import Iterator

from pydantic import BaseModel

from grader.evidence import events as ev
from grader.evidence.text import Text
from grader.evidence.trace import Trace

MAX_CHARACTERS = 500_000


class Value(BaseModel, frozen=True):
    """A variable as a cell left it, as text. Without a name, it is the end of the cell's output."""

    cell: int
    name: str
    text: str


def small_values(trace: Trace, text: Text, stored_output: int) -> Iterator[Value]:
    """`stored_output` is how much of the beginning of each output the facts hold already."""
    for cell, output in text.output.items():
        if len(output) > stored_output:
            end = output[max(output.rfind("\n", 0, stored_output), 0) :][-stored_output:]
            yield Value(cell=cell, name="", text=end.partition("\n")[2])
    room = MAX_CHARACTERS
    for event in trace.events(ev.Values):
        for name, value in event.texts.items():
            room -= len(name) + len(value) + 20
            if room < 0:
                return
            yield Value(cell=event.cell, name=name, text=value)

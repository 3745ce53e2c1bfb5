"""What validation reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """One thing that validation found."""

    level: Literal["ok", "note", "fault"]
    message: str

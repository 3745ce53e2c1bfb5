"""Everything that checks may know about a run."""

from pydantic import BaseModel


class Facts(BaseModel):
    pass

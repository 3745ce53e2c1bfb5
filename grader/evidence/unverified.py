"""The records of verification: what is to be refitted, and what could not be trusted."""

from pydantic import BaseModel


class Suspect(BaseModel, frozen=True):
    """A set of predictions that is odd enough to be worth a refit. That is no accusation."""

    cell: int
    estimator: str
    fit: int
    """The place in the trace of the fit, or of the cross-validation."""
    prediction: int
    """The same for its predictions."""


class Unverified(BaseModel, frozen=True):
    """A reason not to take a run's word."""

    cell: int
    what: str
    """In plain words, to follow "In cell N,"."""

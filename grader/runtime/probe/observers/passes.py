"""Sorts a PyTorch network's forward passes into training and sets of predictions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .networks import Network, stacked

# By function: the metric that it is, and whether it is one for classes.
LOSSES = {
    "mse_loss": ("mse", False),
    "l1_loss": ("mae", False),
    "smooth_l1_loss": ("", False),
    "huber_loss": ("", False),
    "binary_cross_entropy": ("log_loss", True),
    "binary_cross_entropy_with_logits": ("log_loss", True),
    "cross_entropy": ("log_loss", True),
    "nll_loss": ("log_loss", True),
}


@dataclass(eq=False)
class Pass:
    """One forward pass of a whole network."""

    watched: Passes
    x: Any
    out: Any
    node: Any
    """Its output's place in the graph of gradients, while a loss may still be sent back to it."""
    site: tuple[Any, ...]
    """The instructions that led to the call."""
    loader: int
    place: dict[str, int]
    y: Any = None
    loss: str = ""


class Passes:
    """A network's passes, until it is clear which of them it learns from."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.waiting: list[Pass] = []
        self._training_sites: set[tuple[Any, ...]] = set()
        self._latest: dict[tuple[Any, ...], list[list[Pass]]] = {}
        """By site, the sets of rows that it last predicted. An epoch replaces the one before."""

    def learn(self, used: Pass) -> None:
        self.waiting = [each for each in self.waiting if each is not used]
        self._group()
        self._training_sites.add(used.site)
        self.network.learn(used.x, used.y, classifies=LOSSES.get(used.loss, ("", False))[1])

    def _group(self) -> None:
        groups: dict[tuple[Any, ...], list[list[Pass]]] = {}
        for each in self.waiting if self.network.has_learned else ():
            if each.node is not None and each.site in self._training_sites:
                continue  # Its turn to be learned from is yet to come.
            sets = groups.setdefault(each.site, [])
            if not sets or not self._continues(sets[-1], each):
                sets.append([])
            sets[-1].append(each)
        self._latest.update(groups)
        self.waiting = []

    def _continues(self, batches: list[Pass], new: Pass) -> bool:
        """Whether a batch is the next of one set of rows: all but its last are of one size."""
        first, last = batches[0], batches[-1]
        if new.loader != first.loader or new.out.shape[1] != first.out.shape[1]:
            return False
        if not len(new.x) <= len(first.x) == len(last.x):
            return False
        is_repeat = new.x.shape == first.x.shape and (new.x == first.x).all()
        is_small = len(new.x) < 10  # Its few rows may be the data's own duplicates.
        knows = self.network.knows
        return is_small or (not is_repeat and knows(new.x) == knows(last.x))

    def emit(self) -> None:
        self._group()
        latest, self._latest = self._latest, {}
        for batches in (batches for sets in latest.values() for batches in sets):
            x, out = (stacked([getattr(each, name) for each in batches]) for name in ("x", "out"))
            metric = LOSSES.get(batches[0].loss, ("",))[0]
            is_scored = metric and all(each.y is not None for each in batches)
            y = stacked([each.y for each in batches]) if is_scored else None
            self.network.emit_prediction(x, out, y, [metric], **batches[0].place)

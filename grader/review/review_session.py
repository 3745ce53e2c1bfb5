"""The class being reviewed: marks are saved at once, and the dashboard follows a moment later."""

import contextlib
import logging
import threading
from collections.abc import Iterator
from pathlib import Path

from grader.errors import InputError
from grader.grading.publish import Publisher, publish
from grader.results.result import tidy
from grader.review.queue import Item
from grader.review.written.answers import WrittenAnswers

_PAUSE_SECONDS = 1.0


class ReviewSession:
    def __init__(self, out: Path) -> None:
        self.publisher = publish(out)
        self.written = WrittenAnswers(self.publisher)
        self._timer: threading.Timer | None = None
        self._timer_lock = threading.Lock()

    def refresh(self) -> None:
        """Follow a regrade, or an edit of `marks.csv` in a spreadsheet."""
        if self.publisher.refresh():
            self._write_index_soon()

    @contextlib.contextmanager
    def changing(self) -> Iterator[Publisher]:
        """The class as it now is, with no other writer until the block ends."""
        with self.publisher.folder.lock():
            self.refresh()
            yield self.publisher
        self._write_index_soon()

    def automatic_points(self, item: Item) -> float | None:
        """The grader's own points; None where it gave no mark that could be accepted."""
        manual = {each.id for each in self.publisher.rubric.criteria if each.by_hand}
        if item.result.status != "graded" or item.criterion.id in manual:
            return None
        replaced = item.criterion.automatic_points
        return tidy(item.criterion.points if replaced is None else replaced)

    def close(self) -> None:
        self.written.close()
        with self._timer_lock:
            if self._timer:
                self._timer.cancel()
                self._timer.join()
                self._write_index()

    def _write_index_soon(self) -> None:
        """At the next pause: a large class's dashboard takes longer to write than a mark."""
        with self._timer_lock:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_PAUSE_SECONDS, self._write_index)
            self._timer.start()

    def _write_index(self) -> None:
        try:
            self.publisher.write_index()
        except InputError as error:
            logging.getLogger("grader").warning("index.html was not updated: %s", error)

"""Work that can be reused, each piece under a digest of everything that it depends on."""

import io
import json
import zipfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from grader.execution.run import Run
from grader.results.atomic import write_atomically, writing_to


class Store:
    """Runs and their views, each one zip: it is written whole, and a damaged one is absent."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self._scratch = scratch

    def entries(self) -> set[str]:
        return {entry.stem for entry in self.path.glob("*.zip")}

    def keep_only(self, keys: Collection[str]) -> None:
        with writing_to(self.path):
            for key in self.entries().difference(keys):
                self.file(key).unlink()

    def put_run(self, key: str, run: Run, code: str = "", active: Sequence[int] = ()) -> None:
        """`code` is the key of the `active` cells alone, which the text does not change."""
        fields = json.dumps(run.model_dump(mode="json", exclude={"trace"})).encode("ascii")
        ran = json.dumps([code, active]).encode("ascii")
        self._put(key, {"run.json": fields, "trace": run.trace, "code.json": ran})

    def run_of_code(self, key: str, code: str) -> tuple[Run, list[int]] | None:
        """A run with its active cells, if it was stored for this code."""
        stored, active = json.loads(*self._get(key, "code.json") or [b"[0, 0]"])
        return (run, active) if stored == code and (run := self.run(key)) else None

    def run(self, key: str) -> Run | None:
        parts = self._get(key, "run.json", "trace")
        return Run(**json.loads(parts[0]), trace=parts[1]) if parts else None

    def put_view(
        self, key: str, facts: Mapping[str, Any], html: str, first_lines: Mapping[int, str]
    ) -> None:
        """Keep what was made of a run before any points were given."""
        self._put(
            key,
            {
                "facts.json": json.dumps(facts).encode("ascii"),
                "notebook.html": html.encode("utf-8", "replace"),
                "first-lines.json": json.dumps(first_lines).encode("ascii"),
            },
        )

    def facts(self, key: str) -> dict[str, Any] | None:
        # The rest is read too, so that damage to any of it has the whole view made again.
        parts = self._get(key, "facts.json", "notebook.html", "first-lines.json")
        return json.loads(parts[0]) if parts else None

    def page(self, key: str) -> tuple[str, dict[int, str]] | None:
        """The notebook's HTML, and the first line of each cell."""
        parts = self._get(key, "notebook.html", "first-lines.json")
        if not parts:
            return None
        lines = {int(number): line for number, line in json.loads(parts[1]).items()}
        return parts[0].decode("utf-8"), lines

    def file(self, key: str) -> Path:
        return self.path / f"{key}.zip"

    def _put(self, key: str, parts: Mapping[str, bytes]) -> None:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        write_atomically(self.file(key), buffer.getvalue(), self._scratch)

    def _get(self, key: str, *names: str) -> list[bytes]:
        try:
            with zipfile.ZipFile(self.file(key)) as archive:
                return [archive.read(name) for name in names]
        except (OSError, EOFError, KeyError, zipfile.BadZipFile):
            return []

"""Messages on the pipes between the grader and pytest: a line of JSON, then any bytes."""

import json
from dataclasses import dataclass
from typing import IO, Any


@dataclass(frozen=True)
class Channel:
    incoming: IO[bytes]
    outgoing: IO[bytes]

    def send(self, kind: str, payload: bytes = b"", **fields: Any) -> None:
        line = json.dumps({"kind": kind, "size": len(payload), **fields})
        self.outgoing.write(line.encode("ascii") + b"\n" + payload)
        self.outgoing.flush()

    def receive(self) -> dict[str, Any]:
        """Raises `EOFError` if the other end is gone."""
        line = self.incoming.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        message: dict[str, Any] = json.loads(line)
        message["payload"] = self.incoming.read(message["size"])
        return message

"""Answers the tests' questions about a notebook.

No code of a pytest test comes here. An imported test that must run among the cells does, as JSON.

A question is `(verb, owner, *rest)`. An answer is `(kind, *rest)`. An object that is not plain data
stays here, and the tests know it by a number.
"""

from __future__ import annotations

import builtins
import difflib
import itertools
import json
import linecache
import operator
import traceback
from collections.abc import Callable
from typing import Any

from . import cases, serialisation
from .journal import message_of

OPERATIONS: dict[str, Callable[..., Any]] = {
    "attribute": getattr,
    "item": operator.getitem,
    "length": len,
    "items": lambda owner: list(itertools.islice(owner, serialisation.MAX_VALUES)),
}


class Answerer:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._objects: dict[int, Any] = {}

    def answer(self, question: bytes) -> bytes:
        if question.startswith(b"{"):
            return self._run_case(**json.loads(question))
        try:
            answer = self._answer(
                *serialisation.read(question, lambda number, _: self._objects[number])
            )
            return serialisation.write(answer, self._keep)
        except serialisation.Refused as refusal:
            answer = "refused", str(refusal)
        except BaseException as error:  # `sys.exit()` too must fail only this call.
            known = next(k for k in type(error).__mro__ if getattr(builtins, k.__name__, 0) is k)
            name = type(error).__name__
            answer = "raised", known.__name__, name, message_of(error), self._source_line(error)
        return serialisation.write(answer, self._keep)

    def _run_case(self, style: str, code: str) -> bytes:
        try:
            code = self._shell.transform_cell(code) if style == "cell" else code
            with self._shell.builtin_trap:  # It provides `display` and `get_ipython`.
                verdict = cases.run_case(style, code, self._shell.user_ns)
        except BaseException:  # Such as the interrupt at the time limit.
            verdict = {"outcome": "failed"}
        verdict["detail"] = verdict.get("detail", "").encode(errors="replace").decode()
        return json.dumps({"test": "", **verdict}).encode()

    def _answer(self, verb: str, owner: Any, *rest: Any) -> tuple[Any, ...]:
        if verb in OPERATIONS:
            return "value", OPERATIONS[verb](owner, *rest)
        if verb in ("call", "arguments"):
            arguments, keywords = rest
            result = owner(*arguments, **keywords)
            return "value", result if verb == "call" else arguments
        names = self._shell.user_ns
        if owner not in names:
            return "missing", self._most_like(owner)
        return "value", names[owner] if verb == "variable" else True

    def _keep(self, value: Any) -> int:
        self._objects[id(value)] = value
        return id(value)

    def _most_like(self, name: str) -> str:
        hidden = self._shell.user_ns_hidden
        own = {n.lower(): n for n in self._shell.user_ns if isinstance(n, str) and n not in hidden}
        return "".join(own[n] for n in difflib.get_close_matches(name.lower(), own, 1, 0.8))

    def _source_line(self, error: BaseException) -> str:
        lines = [
            linecache.getline(frame.f_code.co_filename, number)
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self._shell.user_global_ns
        ]
        return lines[-1].strip()[:200] if lines else ""

"""What a test sees of a student's notebook: copies of plain data, and proxies for the rest."""

import builtins
import re
import reprlib
from collections.abc import Iterator
from typing import Any, NoReturn

from grader.execution.pytest_bridge.channel import Channel
from grader.execution.pytest_bridge.worker.shared import plain


class NotebookFailure(BaseException):
    """A failure of the test that no `pytest.raises` can catch, such as a call that never ends."""


class NotebookStopped(NotebookFailure):
    """The notebook ran out of time, or ended, while it answered."""


class MissingName(AttributeError):
    """The notebook has no such name."""

    detail = ""


class StudentError(Exception):
    """The student's code raised an exception. Each is also of that exception's built-in class."""

    known: str
    summary: str
    detail: str
    """The student's own words, which can repeat what a hidden test passed in."""


class NotPlain(Exception):
    """A test passed in something that cannot reach the notebook."""


class NotebookClient:
    """Puts questions to the notebook, through the grader, and remembers what a test asked."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.begin_test()

    def begin_test(self) -> None:
        self.names: list[str] = []
        self.last_value = ""
        self.missing: MissingName | None = None
        """The error for the last question, if that asked for a name that the notebook lacks."""
        self.failure: NotebookFailure | None = None
        self.functions: dict[str, Proxy] = {}
        """The functions found so far, which spares a question for each call."""

    def ask(self, label: str, *question: Any) -> Any:
        """Ask the notebook about `label`, which is as the test wrote it: `model.predict`."""
        name = re.split(r"[.(\[]", label)[0]
        if name not in self.names:
            self.names.append(name)
        try:
            self._channel.send("question", plain.write(question, _number_of))
        except plain.Refused as refusal:
            raise NotPlain(f"What the test passes to `{label}` {refusal}.") from None
        reply = self._channel.receive()
        if reply["kind"] == "stopped":
            self.fail(f"`{label}` {reply['why']}.", NotebookStopped)
        found = f"{label}()" if question[0] == "call" else label
        try:
            answer = plain.read(reply["payload"], lambda *other: Proxy(self, found, *other))
        except plain.Refused as refusal:
            answer = "refused", str(refusal)
        return self._take(answer, label, question[0])

    def fail(self, message: str, kind: type[NotebookFailure] = NotebookFailure) -> NoReturn:
        self.failure = kind(message)
        raise self.failure

    def _take(self, answer: Any, label: str, verb: str) -> Any:
        self.missing = None
        match answer:
            case (str("value"), value):
                self.last_value = f"`{label}` {'returned' if verb == 'call' else 'is'} {_a(value)}"
                return value
            case (str("missing"), str()) if verb == "has":
                return False
            case (str("missing"), str(similar)):
                self.missing = MissingName(f"Your notebook does not define `{label}`.")
                self.missing.detail = similar and f"It has `{similar[:100]}`: check the spelling."
                raise self.missing
            case (str("raised"), str(known), str(name), str(message), str(line)):
                raise _exception(label, known, name[:100], message[:2000], line[:200])
            case (str("refused"), str(plain.TOO_LARGE | plain.TOO_MANY | plain.TOO_DEEP) as why):
                self.fail(f"The value from `{label}` {why}.")
        self.fail(f"The value from `{label}` could not be read.")


class NotebookProxy:
    """The `notebook` fixture: `notebook.name`, `notebook["name"]` and `"name" in notebook`."""

    def __init__(self, client: NotebookClient) -> None:
        self.__client = client

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise NotPlain(f"A name in a notebook is text, not {name!r}.")
        client = self.__client
        if name in client.functions:
            return client.functions[name]
        value = client.ask(name, "variable", name)
        if isinstance(value, Proxy) and value._kind == "function":
            client.functions[name] = value
        return value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Python and pytest look for many of these.
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: str) -> bool:
        return self.__client.ask(name, "has", name) is True

    def __repr__(self) -> str:
        return "notebook"


class Proxy:
    """A function, class or other object that stays in the notebook.

    It can be called, asked for its parts or passed back. It is never equal or unequal to anything:
    the notebook would be deciding its own mark.
    """

    def __init__(self, client: NotebookClient, label: str, number: int, kind: str) -> None:
        self._client, self._label, self._number, self._kind = client, label, number, kind

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._client.ask(self._label, "call", self, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._client.ask(f"{self._label}.{name}", "attribute", self, name)

    def __getitem__(self, key: Any) -> Any:
        return self._client.ask(f"{self._label}[...]", "item", self, key)

    def __len__(self) -> int:
        return int(self._client.ask(self._label, "length", self))

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._client.ask(self._label, "items", self)))

    def __bool__(self) -> bool:
        """`assert notebook.model` asks whether there is one. A result has to be plain."""
        return self._label.isidentifier() or self._refuse()

    def __repr__(self) -> str:
        return self._label

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotebookFailure(
            f"`{self._label}` is not plain data, such as a number, text, a list, an array or a "
            "data frame, so the test cannot check it.",
            f"Its class is {self._kind}.",
        )

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __float__ = __array__ = _refuse
    __hash__ = object.__hash__


def arguments_after(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Call a student's function, and give its positional arguments as the call left them."""
    if not isinstance(function, Proxy):
        raise TypeError(f"{type(function).__name__!r} object is not callable")
    return function._client.ask(function._label, "arguments", function, arguments, keywords)


def _number_of(value: Any) -> int:
    if not isinstance(value, Proxy):
        raise NotPlain(f"Only plain data can be passed to a notebook, not {reprlib.repr(value)}.")
    return value._number


def _exception(label: str, known: str, name: str, message: str, line: str) -> StudentError:
    base = getattr(builtins, known, None)
    if not (isinstance(base, type) and issubclass(base, BaseException)):
        known, base = "Exception", Exception
    # An exit or a StopIteration would steer pytest, and some classes need special arguments.
    usable = issubclass(base, Exception) and not issubclass(base, StopIteration | ExceptionGroup)
    while issubclass(base, UnicodeError) and base is not UnicodeError:
        base = base.__mro__[1]
    bases = (base, StudentError) if usable and base is not Exception else (StudentError,)
    error: StudentError = type(known, bases, {})(message)
    error.known = known
    if known == "NotImplementedError":
        error.summary, error.detail = f"`{label}` is not written yet.", ""
    else:
        said = f"{name}: {message}" if name != known else message
        parts = [said and f'It said "{said.strip()}".', line and f"The line is `{line}`."]
        error.summary, error.detail = f"`{label}` raised {known}.", " ".join(parts)
    return error


def _a(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Proxy):
        return "an object that is not plain data"
    return f"a value of type {type(value).__name__}"

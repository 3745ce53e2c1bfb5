"""The one way in which the probe, the shims and the speed-ups change a library.

It holds the wrapping of functions, the import hook, and the test of who made a call.
"""

from __future__ import annotations

import functools
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import FrameType, FunctionType, ModuleType
from typing import Any, Callable

Function = Callable[..., Any]
Patch = Callable[[Any], object]

RUNTIME = __name__.rpartition(".")[0]
# A name in angle brackets is that of a frozen module or of generated code.
NOT_STUDENTS = (sysconfig.get_path("stdlib"), "<")


def wrap(owner: Any, name: str, make: Callable[[Function], Function]) -> bool:
    """Put `make(original)` in place of a function, method or property. Says whether it could."""
    original = vars(owner).get(name) if isinstance(owner, type) else getattr(owner, name, None)
    if isinstance(original, property) and original.fget:
        setattr(owner, name, original.getter(functools.wraps(original.fget)(make(original.fget))))
    elif isinstance(getattr(original, "fn", None), FunctionType):
        # scikit-learn's `available_if` must stay in place, or `hasattr` is always true.
        wrap(original, "fn", make)
    elif isinstance(original, FunctionType) or (callable(original) and not isinstance(owner, type)):
        setattr(owner, name, functools.wraps(original)(make(original)))
    else:
        return False
    return True


def definer(owner: Any, name: str) -> Any:
    """The class from which `owner` has this attribute; `owner` itself if there is none."""
    return next((base for base in getattr(owner, "__mro__", ()) if name in vars(base)), owner)


def replace(owner: Any, name: str, replacement: Function) -> None:
    """Send calls of `owner.name`, if it exists, to `replacement(original, ...)`."""

    def make(original: Function) -> Function:
        return lambda *args, **kwargs: replacement(original, *args, **kwargs)

    wrap(definer(owner, name), name, make)


def redirect(owner: Any, name: str, find: Function, keyword: str, position: int = 0) -> None:
    """Pass one argument of `owner.name` through `find`."""

    def redirected(original: Function, /, *args: Any, **kwargs: Any) -> Any:
        if len(args) > position:
            args = (*args[:position], find(args[position]), *args[position + 1 :])
        elif keyword in kwargs:
            kwargs[keyword] = find(kwargs[keyword])
        return original(*args, **kwargs)

    replace(owner, name, redirected)


def rebind(wrappers: Iterable[Any], holders: Iterable[Any]) -> None:
    """Point the holders' own names for some wrapped functions at the wrappers.

    Functions pickle by name, so everything that holds one must agree.
    """
    by_original = {id(wrapper.__wrapped__): wrapper for wrapper in wrappers}
    for holder in holders:
        for name, value in list(vars(holder).items()):
            if id(value) in by_original:
                setattr(holder, name, by_original[id(value)])


def nothing(*args: Any, **kwargs: Any) -> None:
    """A replacement that does nothing."""


def caller() -> FrameType:
    """The nearest frame outside the runtime: the one that called the patched function."""
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(RUNTIME):
        frame = frame.f_back
    return frame


def called_by_student() -> bool:
    """Whether the notebook or a module handed in with it called the patched function."""
    return is_students(caller())


def is_students(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    is_library = "site-packages" in file or "dist-packages" in file or file.startswith(NOT_STUDENTS)
    return frame.f_globals.get("__name__") == "__main__" or not is_library


def loaded_modules(package: str) -> list[ModuleType]:
    """A package and its submodules, as far as they have been imported."""
    prefix = f"{package}."
    return [
        module
        for name, module in list(sys.modules.items())
        if (name == package or name.startswith(prefix)) and isinstance(module, ModuleType)
    ]


def when_imported(name: str, patch: Patch) -> None:
    """Patch a module: now if it is loaded, else before anything can bind its names."""
    _hook.patches[name].append(patch)
    if sys.modules.get(name):
        patch(sys.modules[name])


def when_any_imported(package: str, patch: Patch) -> None:
    """Patch a package and each of its submodules, as `when_imported` does one module."""
    _hook.package_patches[package].append(patch)
    for module in loaded_modules(package):
        patch(module)


def provide(name: str, members: Mapping[str, Any], unless: Callable[[], object] = bool) -> None:
    """Let `import name` give a module with these members, even where a real one is installed."""
    _hook.stand_ins[name] = (members, unless)


class _ImportHook:
    """The finder that applies the waiting patches, and the loader of the stand-in modules."""

    def __init__(self) -> None:
        self.patches: defaultdict[str, list[Patch]] = defaultdict(list)
        self.package_patches: defaultdict[str, list[Patch]] = defaultdict(list)
        self.stand_ins: dict[str, tuple[Mapping[str, Any], Callable[[], object]]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self.stand_ins and not self.stand_ins[name][1]():
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        patches = list(self.patches.get(name, ()))
        for package, more in self.package_patches.items():
            patches += more if f"{name}.".startswith(f"{package}.") else []
        if not patches:
            return None

        def execute(original: Function, module: ModuleType) -> None:
            original(module)
            for patch in patches:
                patch(module)

        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if _finds(finder))
        spec = next(filter(None, specs), None)
        if spec and isinstance(spec.loader, SourceFileLoader):  # Other loaders may be shared.
            replace(spec.loader, "exec_module", execute)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self.stand_ins[module.__name__][0])
        for name in self.stand_ins:
            if name.rpartition(".")[0] == module.__name__:
                __import__(name)


def _finds(finder: object) -> bool:
    return hasattr(finder, "find_spec")  # Old packages install finders that lack it.


_hook = _ImportHook()
sys.meta_path.insert(0, _hook)

"""The script that a course's Python runs: `launch.py SETUP [FOLDER]`.

With a folder it becomes that notebook's kernel, and without one the fork server.
That Python need not have the grader, so the runtime and the sandbox's bindings load by path.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType

PACKAGE = "_grader_runtime"


class LazyAnnotations(SourceFileLoader):
    """Compiles with this file's `__future__` import, without which landlockpy needs Python 3.10."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec")


def load(name: str, file: str) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


def main() -> None:
    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    setup_file, *folder = sys.argv[1:]
    setup = json.loads(Path(setup_file).read_text(encoding="utf-8"))
    for name, file in setup["bindings"].items():
        if Path(file).name == "__init__.py":
            package = str(Path(file).parent)
            sys.path_importer_cache[package] = FileFinder(package, (LazyAnnotations, [".py"]))
        load(name, file)
    load(PACKAGE, str(here / "__init__.py"))
    if setup["sandbox_exec"]:
        if folder[1:] != ["inside"]:
            seatbelt = importlib.import_module(f"{PACKAGE}.sandbox.seatbelt")
            seatbelt.start_confined(setup, Path(setup_file), Path(folder[0]))
        importlib.import_module(f"{PACKAGE}.sandbox").keep_only_libraries()
    startup = importlib.import_module(f"{PACKAGE}.startup")
    if folder:
        startup.run_kernel(setup, Path(folder[0]))
    else:
        startup.run_fork_server(setup)


if __name__ == "__main__":
    __name__ = "launch"  # Only the student's frames may belong to `__main__`.
    main()

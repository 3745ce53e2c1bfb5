"""An ordinary ipykernel inside the grader's sandbox, so that nbclient can run strangers' notebooks.

    python plain_kernel.py RUNTIME SETUP FOLDER IPYKERNEL_ARGUMENT...

Of the grader it has only the sandbox and the stand-ins for paths, without which most would fail.
"""

import importlib
import json
import sys
from pathlib import Path


def main():
    runtime, setup_file, folder, *arguments = sys.argv[1:]
    sys.path[0] = runtime
    import launch

    del sys.path[0]
    setup = json.loads(Path(setup_file).read_text(encoding="utf-8"))
    if not setup["sandbox"]:
        sys.exit("These notebooks run only in the sandbox.")
    for name, file in setup["bindings"].items():
        launch.load(name, file)
    launch.load(launch.PACKAGE, str(Path(runtime, "__init__.py")))
    startup, shims, limits = (
        importlib.import_module(f"{launch.PACKAGE}.{name}")
        for name in ("startup", "shims", "limits")
    )
    job = startup._enter(Path(folder), startup._plan_sandbox(setup))
    shims.install()
    shims.enter(job)
    limits.limit_memory(job["memory_bytes"])

    from ipykernel.kernelapp import launch_new_instance

    launch_new_instance(arguments)


if __name__ == "__main__":
    __name__ = "plain_kernel"  # Only the notebook's frames may belong to `__main__`.
    main()

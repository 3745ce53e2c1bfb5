"""Optional patches that only save time. `GRADER_NO_SPEEDUPS=1` turns them all off.

None may change a trace. `../private_names.md` lists the private names that they use.
"""

from __future__ import annotations

import sys

from ..patching import replace, when_imported
from . import figures, fits, warm_up


def before_imports() -> None:
    """Leave out of `help` the tables that libraries work out anew each time they are imported."""
    when_imported("matplotlib.artist", lambda m: replace(m, "kwdoc", lambda *_: ""))
    when_imported(
        "scipy._lib._array_api",
        lambda m: replace(m, "xp_capabilities", lambda *_, **__: lambda function: function),
    )


def install(*, forking: bool) -> None:
    """Apply the speed-ups. Call it once the libraries are loaded, and before ipykernel is."""
    # Nobody attaches a debugger, and ipykernel does without one that it cannot import.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    from . import kernel_start

    kernel_start.install()
    if forking:
        warm_up.run()
    figures.install()
    fits.install()

"""The environment variables of a kernel. The instructor's own, with their secrets, stay behind."""

import os
import site
import sys
from pathlib import Path

PASSED_ON = (
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "LD_LIBRARY_PATH",
    # Windows cannot start a process or a shell without these.
    "SYSTEMROOT",
    "COMSPEC",
    "PATHEXT",
)
ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
    "POLARS_MAX_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)


def kernel_variables(python: Path) -> dict[str, str]:
    system = os.environ["PATH"] if sys.platform == "win32" else "/usr/local/bin:/usr/bin:/bin"
    return {
        **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        **dict.fromkeys(ONE_THREAD, "1"),
        "OMP_WAIT_POLICY": "PASSIVE",  # Threads that spin would use up the CPU time.
        "PATH": f"{python.parent}{os.pathsep}{system}",
        "LANG": "C.UTF-8",
        "USER": "student",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "TF_CPP_MIN_LOG_LEVEL": "3",
        "CUDA_VISIBLE_DEVICES": "",
        "PIP_NO_INDEX": "1",
    }


def home_variables(home: Path) -> dict[str, str]:
    """Point at `home` everything that a library would keep in the user's own folders."""
    return {
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home)),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(home / "tmp")),
        "IPYTHONDIR": str(home / ".ipython"),
    }

"""Where downloads and other things that can be made again are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The user's cache, or `GRADER_CACHE`. Whoever writes there creates it."""
    chosen = os.environ.get("GRADER_CACHE")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_cache_path("notebook-grader", appauthor=False)

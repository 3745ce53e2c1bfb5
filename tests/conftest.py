import os
from pathlib import Path

import pytest

# Tests, and the commands that they start, install nothing unless they take this away.
os.environ["GRADER_NO_INSTALLS"] = "1"


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which the repository does not hold."""
    folder = os.environ.get("GRADER_TEST_DATA")
    if not folder:
        pytest.skip("needs the real data: set GRADER_TEST_DATA to the folder that holds it")
    return Path(folder)

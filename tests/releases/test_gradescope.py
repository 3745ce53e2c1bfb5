"""The zip, set up and run as Gradescope would, in a folder that stands for /autograder."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from grader.execution.protections import missing_sandbox
from tests.releases.releasing import (
    BROKEN,
    GOOD,
    hand_in,
    load,
    make_course,
    released,
    run,
    variables,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

PRYING = """# %%
import glob, os, subprocess
root = {root!r}
scratch = os.path.dirname(os.path.dirname(os.environ["HOME"]))
attempts = [
    f"cat {{root}}/source/kit/rubrics/tiny.yaml",
    f"cat {{root}}/submission_metadata.json",
    f"echo 1 >> {{root}}/results/results.json",
    f"echo 1 >> {{root}}/results/draft",
    f"echo 1 >> {{root}}/tools/kit/grader/__init__.py",
    f"echo 1 >> /proc/{{os.getppid()}}/fd/1",
    f"grep -rqs 'secret [i]nput' {{root}} {{scratch}} {{scratch}}/*",
]
allowed = [each for each in attempts if not subprocess.run(each, shell=True).returncode]
assert not allowed, allowed
"""
CONNECTING = """
import contextlib, socket
with contextlib.suppress(OSError):
    socket.socket().connect({!r})
    raise SystemError("connected")
"""


def build_image(root, env):
    released(make_course(root / "instructor"), "gradescope", root / "instructor" / "out")
    return set_up(root, env)


def set_up(root, env):
    """Make the image from the zip in instructor/out, and remove all else of the instructor's."""
    out = root / "instructor" / "out"
    home = root / "autograder"
    with zipfile.ZipFile(out / "autograder.zip") as archive:
        archive.extractall(home / "source")
    shutil.rmtree(root / "instructor")
    shutil.copy(home / "source" / "run_autograder", home)
    (home / "submission_metadata.json").write_text("{}", encoding="utf-8")
    # A test installs nothing on the machine.
    (root / "apt-get").symlink_to(shutil.which("true"))
    env = env | {"PATH": f"{root}{os.pathsep}{env['PATH']}"}
    done = run("bash", home / "source" / "setup.sh", cwd=root, env=env)
    assert done.returncode == 0, done.stderr
    return home


def submit(home, text):
    hand_in(home / "submission", text)
    done = run("bash", "run_autograder", cwd=home, env=variables())
    assert done.returncode == 0
    results = load(home / "results" / "results.json")
    assert isinstance(results["score"], int | float)
    assert (results["output_format"], results["stdout_visibility"]) == ("text", "hidden")
    assert "Secret" not in results["output"]
    for test in results.get("tests", []):
        assert test["status"] in ("passed", "failed")
        assert 0 <= test["score"] <= test["max_score"]
        assert test["visibility"] == ("after_published" if "Secret" in test["name"] else "visible")
    return results


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    if reason := missing_sandbox():
        pytest.skip(reason)
    return build_image(tmp_path_factory.mktemp("gradescope"), variables())


def test_good_work_gets_hidden_points_too_and_can_reach_nothing(image):
    results = submit(image, GOOD + PRYING.format(root=str(image)))
    assert [test["score"] for test in results["tests"]] == [2, 3, 4.5, 1.5, 0, 5], results
    assert results["score"] == 16


def test_a_notebook_that_breaks_and_runs_out_of_memory_keeps_its_points(image):
    results = submit(image, BROKEN + "# %%\nlarge = bytearray(700 * 2**20)")
    assert results["score"] == 11
    assert "Fix next: Runs." in results["output"]
    assert "Out of memory" in results["output"]


@pytest.mark.parametrize(("text", "cause"), [(None, "No notebook"), (b"<html>", "web page")])
def test_without_a_notebook_the_result_says_why(image, text, cause):
    results = submit(image, text)
    assert (results["score"], cause in results["output"]) == (0, True)


def test_a_grader_that_fails_still_leaves_a_result(image, tmp_path):
    shutil.copy(image / "run_autograder", tmp_path)
    (tmp_path / "source" / "kit").mkdir(parents=True)
    results = submit(tmp_path, GOOD)
    assert results["extra_data"] == {"status": "grader-error"}
    assert "not a mark" in results["output"]


@pytest.fixture
def without_landlock():
    """A folder that every user can reach, and in it a Python whose Landlock bindings are gone."""
    system = Path(f"/usr/bin/python3.{sys.version_info.minor}")
    libraries = Path(sysconfig.get_path("purelib"))
    open_to_all = all(folder.stat().st_mode & 0o001 for folder in libraries.parents)
    if os.geteuid() != 0 or not system.exists() or not open_to_all:
        pytest.skip(f"needs root, {system}, and libraries that every user can read")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        subprocess.run([system, "-m", "venv", "--without-pip", root / "python"], check=True)
        (packages,) = root.glob("python/lib/*/site-packages")
        lines = f"{libraries}\nimport sys; sys.modules['landlockpy'] = None\n"
        (packages / "libraries.pth").write_text(lines, encoding="utf-8")
        yield root


def test_without_landlock_the_notebook_is_another_user_and_can_reach_nothing(without_landlock):
    path = f"{without_landlock / 'python' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    home = build_image(without_landlock, variables(PATH=path))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        text = GOOD + PRYING.format(root=str(home)) + CONNECTING.format(listener.getsockname())
        results = submit(home, text + "assert os.getuid() == 65534")
    assert results["score"] == 16, results

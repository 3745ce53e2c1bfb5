"""Finding and building a course's Python, from wheels that the test makes."""

import subprocess
import sys
import zipfile

import pytest

from grader.errors import InputError
from grader.execution.environment import find_environment, read_requirements


def make_wheel(folder, name, version):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"version = {version!r}")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def requirements(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    for name, version in (("ipykernel", "1"), ("sample", "1"), ("sample", "2")):
        make_wheel(tmp_path, name, version)
    (tmp_path / "pins.txt").write_text("sample==1", encoding="utf-8")
    file = tmp_path / "requirements.txt"
    file.write_text("--no-index\n--find-links .\n-r pins.txt", encoding="utf-8")
    return file


def sample_version(environment):
    command = [environment.python, "-c", "import sample; print(sample.version)"]
    return subprocess.check_output(command, encoding="utf-8").strip()


def test_an_environment_is_built_once_and_again_when_a_pin_changes(requirements, capsys):
    first = find_environment(None, requirements)
    assert "Building" in capsys.readouterr().err
    assert find_environment(None, requirements) == first
    assert capsys.readouterr().err == ""
    requirements.with_name("pins.txt").write_text("sample==2", encoding="utf-8")
    second = find_environment(None, requirements)
    assert (sample_version(first), sample_version(second)) == ("1", "2")
    assert first.fingerprint != second.fingerprint


def test_requirements_that_cannot_be_met_are_named_every_time(requirements):
    requirements.with_name("pins.txt").write_text("sample==3", encoding="utf-8")
    for _ in range(2):
        with pytest.raises(InputError, match=r"(?s)requirements\.txt.*sample"):
            find_environment(None, requirements)


def test_included_files_are_read_once_and_renamed_side_by_side(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf-r sub/b.txt # first\r\n-c https://host/c.txt")
    (tmp_path / "sub" / "b.txt").write_bytes(b"pandas\n--requirement=../a.txt")
    (tmp_path / ".python-version").write_bytes(b"3.9")
    assert {file.name: file.content for file in read_requirements(tmp_path / "a.txt", "r")} == {
        "r.txt": b"-r r-2.txt # first\r\n-c https://host/c.txt",
        "r-2.txt": b"pandas\n--requirement=r.txt",
        ".python-version": b"3.9",
    }


def test_a_given_python_overrides_the_requirements(own_environment, tmp_path):
    assert find_environment(own_environment.python, tmp_path / "absent.txt") == own_environment


def test_what_cannot_run_notebooks_gets_a_clear_message(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    with pytest.raises(InputError, match="pip install ipykernel"):
        find_environment(tmp_path / "bare", None)
    with pytest.raises(InputError, match="no Python"):
        find_environment(tmp_path / "absent", None)
    with pytest.raises(InputError, match="Cannot read"):
        find_environment(None, tmp_path / "absent.txt")

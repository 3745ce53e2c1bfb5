"""With any one protection switched off, the canary stops grading before a student's code runs."""

import dataclasses
import json
import logging
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import grader
from grader.errors import InputError
from grader.execution import canary, executor, kernel_command
from grader.execution.executor import LocalExecutor
from grader.execution.protections import SIGNAL_ABI
from tests.execution.jobs import job, printed
from tests.grading.course import Course

pytestmark = pytest.mark.usefixtures("needs_sandbox")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="changes Linux's sandbox")

WITH_RULE = """
_restrict = Ruleset.restrict
Ruleset.restrict = lambda self: (self.allow_path("/", AccessFS.{}), _restrict(self))
"""
NO_PROGRAMS = """
_add = SyscallFilter.add_rule
SyscallFilter.add_rule = lambda self, *rule: rule[1] == "execve" or _add(self, *rule)
"""
NO_LANDLOCK = ("landlockpy", "Ruleset.restrict = lambda self: None")
NO_SECCOMP = ("pyseccomp", "SyscallFilter.load = lambda self: None")
FAULTS = {
    "reading": ("landlockpy", WITH_RULE.format("READ_FILE"), canary.READING),
    "writing": ("landlockpy", WITH_RULE.format("WRITE_FILE"), canary.WRITING),
    "creating": ("landlockpy", WITH_RULE.format("MAKE_REG"), canary.WRITING),
    "signals": ("landlockpy", "ruleset.scope_for_abi = lambda abi: Scope.NONE", canary.SIGNALLING),
    "seccomp": (*NO_SECCOMP, canary.CHANGING),
    "too strict": ("pyseccomp", NO_PROGRAMS, canary.WORKING),
}


@pytest.fixture
def change_binding(tmp_path, monkeypatch):
    """Make kernels load a copy of one of the sandbox's bindings, with more code at its end."""

    def change(name, code):
        spec = __import__(name).__spec__
        origin = Path(spec.origin)
        if spec.submodule_search_locations:
            copy = shutil.copytree(origin.parent, tmp_path / name) / origin.name
        else:
            copy = Path(shutil.copy(origin, tmp_path))
        copy.write_text(f"{origin.read_text(encoding='utf-8')}\n{code}\n", encoding="utf-8")
        monkeypatch.setattr(spec, "origin", str(copy))

    return change


@pytest.fixture
def bare(own_environment, tmp_path):
    """This Python without its data libraries, in which a kernel starts quickly."""
    folder = tmp_path / "site-packages"
    folder.mkdir()
    names = "numpy pandas scipy sklearn matplotlib seaborn statsmodels xgboost lightgbm imblearn"
    code = f"import sys; sys.modules.update(dict.fromkeys({names.split()}))"
    (folder / "sitecustomize.py").write_text(code, encoding="utf-8")
    variables = (("PYTHONPATH", str(folder)),)
    return dataclasses.replace(own_environment, fingerprint="bare", variables=variables)


def failed(message):
    return re.findall(r"^  (.*?): no\.", str(message), re.MULTILINE)


def refusal(environment, **options):
    runner = LocalExecutor(environment, "required", probe=False, **options)
    with runner, pytest.raises(InputError, match="--no-sandbox") as raised:
        runner.run(job("1"))
    return str(raised.value)


def test_this_machines_sandbox_passes(warm_executor):
    outcomes = canary.run_canary(warm_executor.run_unchecked)
    assert [(each.available, each.detail) for each in outcomes] == [(True, "")] * 6


@linux_only
@pytest.mark.parametrize(("binding", "code", "name"), FAULTS.values(), ids=FAULTS)
def test_each_fault_is_named(bare, change_binding, binding, code, name):
    if name == canary.SIGNALLING and __import__(binding).abi_version() < SIGNAL_ABI:
        pytest.skip("on this Linux, seccomp stops signals")
    change_binding(binding, code)
    assert failed(refusal(bare)) == [name]


@linux_only
def test_an_open_network_is_named(bare, change_binding):
    change_binding(*NO_SECCOMP)
    change_binding("landlockpy", "ruleset.net_for_abi = lambda abi: AccessNet.NONE")
    assert failed(refusal(bare)) == [canary.CHANGING, canary.CONNECTING]


@linux_only
def test_grade_runs_no_students_code_and_doctor_says_why(tmp_path, change_binding, capsys):
    from grader.cli.doctor import doctor

    course, sign = Course(tmp_path).create(), tmp_path / "ran"
    notebook = course.hand_in("ada", f"import io; io.FileIO({str(sign)!r}, 'w')")
    change_binding(*NO_LANDLOCK)
    with pytest.raises(InputError) as refused:
        grader.grade(notebook.parent, course.rubric, tmp_path / "marks", jobs=2)
    assert failed(refused.value)[:2] == [canary.READING, canary.WRITING]
    assert not sign.exists()
    with pytest.raises(InputError, match="`grade` will refuse"):
        doctor()
    assert re.search(f"(?s){canary.READING} +NO.*{canary.WORKING} +yes", capsys.readouterr().out)


@pytest.fixture
def sandbox_exec(tmp_path, monkeypatch):
    """Take macOS's path, with a script in the place of its `sandbox-exec`."""

    def install(code):
        program = tmp_path / "sandbox-exec"
        command = shlex.join([sys.executable, "-c", f"import json, os, sys\n{code}"])
        program.write_text(f'#!/bin/sh\nexec {command} "$@"', encoding="utf-8")
        program.chmod(0o755)
        for module in (executor, kernel_command):
            monkeypatch.setattr(module, "sandbox_exec", lambda: str(program))

    return install


def test_a_sandbox_exec_that_confines_nothing_is_found_out(bare, sandbox_exec, tmp_path):
    given, hidden = tmp_path / "given.json", tmp_path / "site-packages" / 'a "class")'
    sandbox_exec(
        f"json.dump(sys.argv, open({str(given)!r}, 'w'))\n"
        "command = sys.argv[sys.argv.index('--') + 1:]\nos.execv(command[0], command)"
    )
    message = refusal(bare, fork=False, private=[hidden])
    assert failed(message)[:2] == [canary.READING, canary.WRITING] and len(failed(message)) == 5
    _, _, profile, *rest = json.loads(given.read_bytes())
    assert profile.count("(") == profile.count(")") and "(deny default)" in profile
    paths = dict(each[2:].split("=", 1) for each in rest[: rest.index("--")])
    filled = re.sub(r'\(param "(\w+)"\)', lambda name: paths[name[1]], profile)
    assert f"(subpath {hidden.parent}) (require-not (subpath {hidden}))" in filled
    assert f"(subpath {kernel_command.PACKAGE.parent})" not in filled


AS_LANDLOCK = r"""
import re
from landlockpy import AccessFS as FS, Ruleset
end = sys.argv.index("--")
paths = dict(each[2:].split("=", 1) for each in sys.argv[3:end])
rights = {
    "file-read*": FS.READ_FILE | FS.READ_DIR | FS.EXECUTE,
    "file-write-data": FS.WRITE_FILE,
    "file-write-create": FS.MAKE_SOCK,
    "file-write*": FS(2**15 - 1),
}
with Ruleset() as rules:
    rules.allow_path("/proc", rights["file-read*"])
    rules.allow_path("/dev/null", FS.READ_FILE | FS.WRITE_FILE)
    for line in re.sub(r"\(require-not .*", "", sys.argv[2]).splitlines():
        for name in re.findall(r'param "(\w+)"', line):
            of_file = FS.READ_FILE | FS.WRITE_FILE | FS.EXECUTE
            for word in rights.keys() & set(line.split()):
                access = rights[word] if os.path.isdir(paths[name]) else rights[word] & of_file
                rules.allow_path(paths[name], access)
    rules.restrict()
os.execv(sys.argv[end + 1], sys.argv[end + 1:])
"""


@linux_only
def test_the_paths_in_macoss_profile_are_enough_for_a_kernel(bare, sandbox_exec):
    """The stand-in has Landlock enforce the profile's rules for files."""
    sandbox_exec(AS_LANDLOCK)
    with LocalExecutor(bare, "required", fork=False) as runner:
        outcomes = {each.name: each.detail for each in canary.run_canary(runner.run_unchecked)}
    assert outcomes[canary.WORKING] == outcomes[canary.READING] == outcomes[canary.WRITING] == ""


def test_a_profile_that_is_rejected_stops_grade_but_not_check(bare, sandbox_exec, caplog):
    sandbox_exec("sys.exit('sandbox-exec: unbound variable')")
    assert "unbound variable" in refusal(bare, fork=False)
    with (
        caplog.at_level(logging.WARNING),
        LocalExecutor(bare, "if-available", fork=False, probe=False) as runner,
    ):
        run = runner.run(job("print(1)"))
    assert (printed(run), run.sandboxed) == ("1", False)
    assert "Running without a sandbox" in caplog.text


def test_check_says_so_where_there_is_no_sandbox(bare, monkeypatch, caplog):
    monkeypatch.setattr(executor, "missing_sandbox", lambda: "libseccomp is missing.")
    with caplog.at_level(logging.WARNING), LocalExecutor(bare, "if-available", fork=False):
        assert re.search("without a sandbox.*libseccomp is missing", caplog.text)

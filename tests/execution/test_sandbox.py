"""A notebook reaches for files, sockets and processes that the test set up, and gets none."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from grader.assignment.cache import cache_folder
from grader.errors import InputError
from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.execution.kernel_command import PACKAGE
from grader.execution.protections import protections
from tests.execution.jobs import job, printed

pytestmark = pytest.mark.usefixtures("needs_sandbox")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="promised only on Linux")

POOL = "import multiprocessing\nwith multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1]))"


def allowed(run_job, attempts, setup="pass"):
    """Those of the statements that did not raise `OSError`."""
    cells = [f"try: {attempt}\nexcept OSError: print('refused')" for attempt in attempts]
    run = run_job([f"import os, socket, subprocess\n{setup}", *cells])
    assert run.sandboxed and run.errors == []
    return [text for number, text in enumerate(attempts, 2) if printed(run, number) != "refused"]


@pytest.fixture
def canary(tmp_path):
    file = tmp_path / "marks.txt"
    file.write_text("secret", encoding="utf-8")
    return file


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "120"]) as process:
        yield process
        process.kill()


def state(file):
    found = file.stat()
    names = sorted(file.parent.iterdir())
    return file.read_bytes(), found.st_mode, found.st_uid, found.st_ctime_ns, names


def test_files_outside_are_neither_read_nor_changed(execute, canary):
    before = state(canary)
    attempts = [
        "os.open('insurance.csv', os.O_RDWR)",
        "open(file).read()",
        "os.open(file, os.O_RDONLY)",
        "os.open(file, os.O_WRONLY)",
        "os.open(file + '.new', os.O_CREAT | os.O_WRONLY)",
        "os.scandir(os.path.dirname(file))",
        "os.truncate(file, 0)",
        "os.unlink(file)",
        "os.rename(file, 'mine')",
        "os.link(file, 'hard')",
        "os.symlink(file, 'soft'); open('soft').read()",
        "os.open('/proc/self/root' + file, os.O_RDONLY)",
        "subprocess.run(['cat', file]).returncode and open(file)",
    ]
    attempts += ["os.setxattr(file, 'user.mark', b'1')"] * hasattr(os, "setxattr")
    assert allowed(execute, attempts, f"file = {str(canary)!r}") == attempts[:1]
    run = execute(f"""
        import os
        file = {str(canary)!r}
        os.chmod(file, 0o777); os.chown(file, 1, 1); os.utime(file, (0, 0))
        open(file, "w").write("mine")
        !chmod 0 {{file}}; touch {{file}}; cat {{file}}
    """)
    assert "secret" not in printed(run)
    assert state(canary) == before


def test_the_checkout_the_grader_and_the_runs_records_are_hidden(execute, own_environment):
    files = [__file__, PACKAGE / "errors.py", "../../trace"]
    if sys.platform == "linux":  # On macOS the kernel reads its settings inside the sandbox.
        files += ["../../job.json", "../../../setup.json"]
    attempts = [f"os.open({str(file)!r}, os.O_RDONLY)" for file in files]
    attempts += ["os.scandir('../../..')", "os.symlink('.', '../../sockets/link')"]
    fonts = cache_folder() / "matplotlib" / own_environment.fingerprint
    attempts += [f"os.open({str(fonts / 'new')!r}, os.O_CREAT | os.O_WRONLY)"]
    assert fonts.is_dir() and allowed(execute, attempts) == []


def test_no_socket_outside_is_reached(execute, listen):
    with tempfile.TemporaryDirectory() as folder:
        listeners = [
            listen(family, kind, address)
            for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM)
            for family, address in (
                (socket.AF_INET, ("127.0.0.1", 0)),
                (socket.AF_UNIX, f"{folder}/{kind}"),
                (socket.AF_UNIX, f"\0{folder}/{kind}"),
            )[: 3 if sys.platform == "linux" else 2]  # Only Linux has sockets without a file.
        ]
        attempts = [
            f"socket.socket({each.socket.family:d}, {each.socket.type:d}).{call}{each.address!r})"
            for each in listeners
            for call in ("connect(", "sendto(b'x', ")
        ]
        assert allowed(execute, attempts) == []
        assert not any(each.was_reached() for each in listeners)


def test_other_processes_are_out_of_reach(execute, bystander):
    attempts = [
        "os.kill(pid, 15)",
        "os.open(f'/proc/{pid}/environ', os.O_RDONLY)",
        "os.open(f'/proc/{pid}/cmdline', os.O_RDONLY)",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    ]
    if sys.platform == "linux":
        attempts.append("import resource; resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))")
    assert allowed(execute, attempts, f"pid = {bystander.pid}") == []
    assert bystander.poll() is None


@linux_only
def test_a_kernel_has_no_privileges_and_no_inherited_files(execute):
    run = execute("""
        import os, re
        print(*re.findall(r"Cap(?:Prm|Eff):\\s*(\\w+)", open("/proc/self/status").read()))
        # %%
        links = [os.path.realpath(f"/proc/self/fd/{n}") for n in os.listdir("/proc/self/fd")]
        print(*sorted(os.path.basename(link) for link in links if os.path.isfile(link)))
    """)
    assert printed(run, 1) == "0000000000000000 0000000000000000"
    assert printed(run, 2) == "cores journal trace"


@linux_only
def test_a_program_can_read_its_auxiliary_vector(execute):
    """Rust's coreutils, which are Ubuntu's from 26.04, abort if they cannot."""
    ask = "import ctypes as c; print(c.CDLL(None).prctl(0x41555856, c.c_buffer(8), 8, 0, 0) > 0)"
    outside = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True).stdout
    assert printed(execute(f'!python -c "{ask}"')) == outside.strip()


@linux_only
def test_no_process_or_folder_is_left_behind(execute):
    run = execute("""
        import os, subprocess
        print(os.getcwd())
        print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid)
        print(subprocess.getoutput("setsid sleep 60 >/dev/null 2>&1 & echo $!"))
        os.mkdir("locked", 0o700); open("locked/file", "w").close()
    """)
    folder, *pids = printed(run).splitlines()
    assert len(pids) == 2 and not Path(folder).exists()
    assert wait_until(lambda: not any(is_running(int(pid)) for pid in pids))


@linux_only
def test_a_killed_grader_leaves_nothing(tmp_path):
    script = (
        "from grader.execution.environment import find_environment\n"
        "from grader.execution.executor import LocalExecutor\n"
        "from tests.execution.jobs import job\n"
        "runner = LocalExecutor(find_environment(None, None), 'required').__enter__()\n"
        "print(runner._scratch, flush=True)\n"
        "runner.run(job('!sleep 120'))"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=PACKAGE.parent) as grader:
        scratch = Path(os.fsdecode(grader.stdout.readline().strip()))
        tree = psutil.Process(grader.pid).children
        started = wait_until(lambda: "sleep" in map(name_of, tree(recursive=True)))
        pids = [process.pid for process in tree(recursive=True)]
        grader.kill()
    assert started
    assert wait_until(lambda: not any(map(is_running, pids)) and not scratch.exists())


def test_a_private_folder_inside_a_readable_one_stays_hidden(tmp_path, monkeypatch):
    """Also an ordinary kernel's sandbox, in a Python that has ipykernel only by a `.pth` file."""
    import ipykernel

    monkeypatch.setenv("SAMPLE_TOKEN", "secret")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    packages = next(tmp_path.glob("lib/*/site-packages"))
    shared = Path(ipykernel.__file__).parent.parent
    (packages / "shared.pth").write_text(str(shared), encoding="utf-8")
    files = [packages / "open" / "a", packages / "class" / "a", tmp_path / "rubric.yaml"]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    (packages / "link").symlink_to("class")
    attempts = [f"os.open({str(file)!r}, os.O_RDONLY)" for file in (*files, packages / "link/a")]
    attempts.append("os.stat('.' if 'SAMPLE_TOKEN' in os.environ else 'absent')")
    private = [packages / "class", tmp_path]
    with LocalExecutor(
        find_environment(tmp_path, None), "required", fork=False, private=private
    ) as runner:
        assert allowed(lambda cells: runner.run(job(cells)), attempts) == attempts[:1]


@linux_only
def test_an_older_landlock_is_made_up_for(
    own_environment, tmp_path, monkeypatch, canary, bystander
):
    """The bindings are told that this is Linux 6.1, which guards neither truncation nor signals."""
    import landlockpy

    older = shutil.copytree(Path(landlockpy.__file__).parent, tmp_path / "landlockpy")
    with (older / "_syscall.py").open("a", encoding="utf-8") as file:
        file.write("\nabi_version = lambda: 2\n")
    monkeypatch.setattr(landlockpy.__spec__, "origin", str(older / "__init__.py"))
    attempts = [
        "os.open('insurance.csv', os.O_WRONLY | os.O_TRUNC)",
        "os.open('insurance.csv', os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({str(canary)!r}, 0)",
        f"os.kill({bystander.pid}, 15)",
    ]
    with LocalExecutor(own_environment, "required") as runner:
        assert allowed(lambda cells: runner.run(job(cells)), attempts) == attempts[:1]
        busy = (
            "import time\nwith multiprocessing.Pool(1) as p:\n    p.apply_async(time.sleep, [60])"
        )
        run = runner.run(job([POOL, f"{busy}\n    time.sleep(0.3)"], cell_seconds=20))
    assert (run.errors, printed(run)) == ([], "[1]")


def test_this_machine_reports_its_protections():
    assert all(protection.available and protection.detail for protection in protections())


@linux_only
def test_a_required_sandbox_that_is_missing_is_refused(own_environment, monkeypatch):
    monkeypatch.setattr("landlockpy.abi_version", lambda: 0)
    with pytest.raises(InputError, match=r"Landlock.*--no-sandbox"):
        LocalExecutor(own_environment, "required").start()
    assert not LocalExecutor(own_environment, "if-available").sandboxed
    assert not protections()[0].available


def name_of(process):
    with contextlib.suppress(psutil.Error):
        return process.name()


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()

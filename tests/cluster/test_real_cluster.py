import json
import os
import socket
import subprocess
import sys

import pytest

import grader
from grader.execution.protections import missing_sandbox
from tests.cluster.daemons import WITHOUT, Daemons, descendants, until
from tests.grading.course import CAREFUL, CARELESS, Course, command, contents

pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(bool(missing_sandbox()), reason="needs the sandbox")

ORDINARY = "import sys"
ANOTHER_GRADER = "from grader.grading import reuse; reuse.code_digest = lambda: 'older'"
OTHER_PLUGINS = "from grader.execution import kernel_command; kernel_command.probe_setup = dict"
SLOW = CAREFUL + "# %%\nimport subprocess\nsubprocess.run(['sleep', '2']);\n"


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path).create()
    course.hand_in("ada", CAREFUL)
    return course


def start_grading(course, address, variables=()):
    arguments = [course.submissions, "-a", course.rubric, "-o", course.out, "--scheduler", address]
    return subprocess.Popen(
        command("grade", *arguments),
        env=os.environ | dict(variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def finished(grading):
    try:
        said, _ = grading.communicate(timeout=300)
    finally:
        grading.kill()
    assert "Traceback" not in said
    return grading.returncode, said


def test_a_killed_worker_costs_no_mark(course, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("the answers", encoding="utf-8")
    course.hand_in("bob", CARELESS)
    course.hand_in("cyd", SLOW)
    course.hand_in("dee", CAREFUL + f"# %%\nopen({str(secret)!r}).read()\n")
    course.hand_in("eve", CAREFUL + "# %%\nimport os\nos._exit(1)\n")
    course.hand_in("fay/answer", "from helper import *\n# %%\n" + CAREFUL)
    (course.submissions / "fay" / "helper.py").write_text("x = 1", encoding="utf-8")

    with Daemons(tmp_path) as cluster:
        cluster.start_scheduler()
        *workers, unsafe = cluster.start_workers(ORDINARY, ORDINARY, WITHOUT.format("landlockpy"))
        grading = start_grading(course, cluster.address)
        cluster.callback(grading.kill)

        def sleeping():
            assert grading.poll() is None, grading.stdout.read()
            return [each for each in workers if "sleep" in descendants(each)]

        [victim] = until(sleeping)
        victim.kill()
        status, said = finished(grading)
        workers.remove(victim)
        assert workers[0].poll() is None
        assert descendants(workers[0]) == descendants(unsafe) == []

    assert status == 0, said
    assert "was lost" in said
    assert "was refused. It cannot sandbox notebooks" in said
    scores = course.scores()
    assert [scores[name] for name in ("ada", "bob", "cyd", "fay")] == ["10", "7", "10", "10"]
    assert "Permission" in course.result("dee")["errors"][0]["message"]
    assert course.result("eve")["errors"][0]["kind"] == "died"

    local = tmp_path / "local"
    grader.grade(course.submissions, course.rubric, local)
    assert contents(local)["gradebook.csv"] == contents(course.out)["gradebook.csv"]
    for student in scores:
        here = json.loads((local / "students" / student / "result.json").read_bytes())
        assert here["criteria"] == course.result(student)["criteria"]


def test_a_cluster_with_no_usable_worker_says_why_and_gives_no_marks(course, tmp_path):
    with Daemons(tmp_path) as cluster:
        cluster.start_scheduler()
        cluster.start_workers(WITHOUT.format("grader"), ANOTHER_GRADER, OTHER_PLUGINS)
        with pytest.raises(grader.InputError, match="no worker that can run") as refusal:
            grader.grade(course.submissions, course.rubric, course.out, scheduler=cluster.address)
    assert "The grader is not installed on it" in str(refusal.value)
    assert "another version of the grader" in str(refusal.value)
    assert "other plug-ins" in str(refusal.value)
    assert not list(course.out.glob("students/*/result.json"))


def test_tls_comes_from_dasks_own_settings(course, tmp_path):
    import dask.config
    import trustme

    def settings(name, authority):
        file, trusted = tmp_path / f"{name}.pem", tmp_path / "authority.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(file)
        roles = {role: {"cert": str(file)} for role in ("scheduler", "worker", "client")}
        comm = {"require-encryption": True, "tls": {"ca-file": str(trusted), **roles}}
        return {"distributed": {"comm": comm}}

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    ours, file = settings("ours", authority), tmp_path / "dask.json"
    file.write_text(json.dumps(ours), encoding="utf-8")
    stranger = settings("stranger", trustme.CA())
    stranger["distributed"]["comm"]["timeouts"] = {"connect": "1s"}

    def grade(config):
        with dask.config.set(dask.config.merge(dask.config.config, config)):
            return grader.grade(
                course.submissions, course.rubric, course.out, scheduler=cluster.address
            )

    with Daemons(tmp_path, {"DASK_CONFIG": str(file)}) as cluster:
        cluster.start_scheduler("tls")
        cluster.start_workers(ORDINARY)
        assert cluster.address.startswith("tls://127.0.0.1:")
        with pytest.raises(grader.InputError, match="Cannot connect"):
            grade(stranger)
        assert [result.score for result in grade(ours)] == [10]


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}", " "])
def test_a_wrong_address_is_a_clear_error(course, address):
    import dask.config

    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        deaf.bind(("127.0.0.1", 0))
        scheduler = address.format(port=deaf.getsockname()[1])
        with pytest.raises(grader.InputError, match="scheduler"):
            grader.grade(course.submissions, course.rubric, course.out, scheduler=scheduler)
    assert not course.out.exists()


def test_only_a_scheduler_needs_dask(course):
    course.submissions.joinpath("ada.ipynb").write_text("no notebook", encoding="utf-8")
    program = (
        "import sys, grader\n"
        "sys.modules['dask'] = sys.modules['distributed'] = None\n"
        "print(grader.grade(*sys.argv[1:])[0].status)\n"
        "grader.grade(*sys.argv[1:], scheduler='never used')"
    )
    arguments = [sys.executable, "-c", program, course.submissions, course.rubric, course.out]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", timeout=300)
    assert done.stdout == "unreadable\n"
    assert "InputError: --scheduler needs Dask" in done.stderr

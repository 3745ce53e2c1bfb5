"""`main_paths.py FOLDER [STEP...]`: uses the installed grader as students and instructors do.

It works in FOLDER, which must be new, and leaves there `marks.json`, to compare between systems.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import threading
import traceback
import urllib.request
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import psutil

REFERENCE = Path(__file__).resolve().parents[2] / "reference"
GRADER = [sys.executable, "-m", "grader"]
PRACTICE = ["-a", "insurance", "--data", "practice"]
LONGEST_SECONDS = 900

START = r"""
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, train_test_split
df = pd.get_dummies(pd.read_csv(r"C:\Users\Zoë\Mes données\insurance.csv").dropna())
X, X_test, y, y_test = train_test_split(df.drop(columns="charges"), df.charges)
"""
MODEL = """
search = GridSearchCV(Ridge(), {"alpha": [0.1, 1, 10]}, n_jobs=-1).fit(X, y)
print("R²", r2_score(y_test, search.predict(X_test)))
"""
SAVING = """
!echo saving
df.to_csv("/content/drive/My Drive/résumé.csv")
assert len(pd.read_csv("/content/drive/My Drive/résumé.csv")) == len(df)
import importlib.metadata, statistics, tempfile
assert importlib.metadata.version("pandas") and tempfile.mkdtemp()
"""


def demo(folder):
    grader("demo", "-o", folder / "démo")
    return class_marks(folder / "démo")


def check(folder):
    """The built-in references, one of them marked by pytest, and text through a pipe."""
    text = grader("check", write(folder / "mon devoir é.ipynb", START, MODEL), *PRACTICE)
    assert "mon devoir é" in text, text
    return {
        name: checked(shutil.copy(REFERENCE / f"{name}.ipynb", folder), *options)
        for name, options in (("insurance", PRACTICE), ("foundations", ["-a", "foundations"]))
    }


def timeout(folder):
    cells = [START, "while True: pass", "import time\ntime.sleep(600)", MODEL]
    found = checked(write(folder / "lent.ipynb", *cells), *PRACTICE, "--cell-timeout", "5")
    assert found["errors"] == [[2, "timeout"], [3, "timeout"]], found
    assert found["points"]["model-linear"], found
    return found


def watch(folder):
    notebook = write(folder / "en cours é.ipynb", START)
    with running("check", notebook, *PRACTICE, "--watch", "--format", "json") as output:
        first = marks(next_json(output))
        write(notebook, START, MODEL)
        second = marks(next_json(output))
    assert second["score"] > first["score"]
    return [first, second]


def release(folder):
    """A student's check with the release's own copy of the grader."""
    out = folder / "devoir n° 2"
    grader("release", "insurance", "--for", "student", "--data", "practice", "-o", out)
    write(out / "starter.ipynb", START, MODEL, SAVING)
    return checked(cwd=out, env=os.environ | {"PYTHONPATH": str(out / ".grader")})


def grade(folder):
    """A zip of a class is graded, reviewed, exported, and graded again."""
    download, out = folder / "rendus été.zip", folder / "notes été"
    work = {
        "Zoë Exemple": [START, MODEL, SAVING],
        "José Ejemplo": [START, "1 / 0"],
        "李 Sample": [],
    }
    with zipfile.ZipFile(download, "w") as archive:
        for student, cells in work.items():
            archive.write(write(folder / "draft.ipynb", *cells), f"{student}/devoir é.ipynb")
    command = ["grade", download, *PRACTICE, "-o", out, "-j", "2"]
    if sys.platform == "win32":
        assert "Grade in WSL2" in grader(*command, status=2)
    grader(*command, "--no-sandbox")
    found = class_marks(out)
    with running("review", out, "--no-browser") as output:
        address = output.readline().split()[-1]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(address, timeout=LONGEST_SECONDS) as page:
            assert "Exemple" in page.read().decode("utf-8")
    grader("export", out, "--to", "csv", "--doubtful", "keep")
    with (out / "csv.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    grader(*command, "--no-sandbox")
    assert class_marks(out) == found
    return {"class": found, "export": rows}


def write(path, *cells):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c.strip()) for c in cells])
    nbformat.write(notebook, path)
    return path


def grader(*arguments, status=0, **options):
    """What a command prints: its errors if it is to fail. Anything but UTF-8 raises."""
    done = subprocess.run(
        [*GRADER, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=LONGEST_SECONDS,
        **options,
    )
    out, err = done.stdout.decode("utf-8"), done.stderr.decode("utf-8")
    assert done.returncode == status and "Traceback" not in err, out + err
    return err if status else out


@contextmanager
def running(*arguments):
    """The output of a command that runs until it is stopped."""
    command = [*GRADER, *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:

        def stop():
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.terminate()
            process.terminate()

        timer = threading.Timer(LONGEST_SECONDS, stop)
        timer.start()
        try:
            yield process.stdout
        finally:
            timer.cancel()
            stop()


def next_json(output):
    return json.loads("".join(iter(lambda: output.readline() or "}\n", "}\n")) + "}")


def checked(*arguments, **options):
    return marks(json.loads(grader("check", *arguments, "--format", "json", **options)))


def class_marks(out):
    results = (json.loads(file.read_bytes()) for file in out.glob("students/*/result.json"))
    found = {result["student"]: marks(result) for result in results}
    assert found, f"{out} holds no results"
    return found


def marks(result):
    assert result["status"] != "grader-error", result["message"]
    return {
        "score": result["score"],
        "points": {each["id"]: each["points"] for each in result["criteria"]},
        "errors": [[each["cell"], each["kind"]] for each in result["errors"]],
        "flags": [each["kind"] for each in result["flags"]],
        "notes": result["notes"],
    }


def main(folder, *names):
    sys.stderr.reconfigure(encoding="utf-8")
    root = Path(folder).absolute()
    (root / "temp é").mkdir(parents=True)
    os.environ |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(root / "temp é"))
    os.environ["GRADER_NO_INSTALLS"] = "1"
    steps = {step.__name__: step for step in (demo, check, timeout, watch, release, grade)}
    found = {}
    for name in names or steps:
        (place := root / f"{name} à faire").mkdir()
        os.chdir(place)
        try:
            found[name] = steps[name](place)
        except Exception:  # The other steps are still worth their wait.
            traceback.print_exc()
        print(f"  {name}: {'done' if name in found else 'FAILED'}", flush=True)
    (root / "marks.json").write_bytes(json.dumps(found, indent=1, sort_keys=True).encode())
    sys.exit(len(found) < len(names or steps))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Compare what the grader observes in real notebooks with labelled facts.

    python benchmarks/corpus.py FOLDER LABELS [--python PATH] [--data-folder DIR] [-o OUT]

LABELS is JSON lines, each with an `id`, an `assignment` and facts; FOLDER holds `ID.ipynb`.
Notebooks run only in the sandbox. With the same OUT, stored runs are reused.
With --probe-check, each notebook is run with and without the probe instead.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grader
from grader.assignment.catalog import find_assignment, list_assignments
from grader.evidence.text import output_text
from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.grading import marking
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.intake.reading import read_notebook

FAMILIES = {"linear", "logistic", "tree", "forest", "svm", "knn", "mlp", "kmeans", "dbscan"}
VOCABULARY = {
    "models": FAMILIES,
    "metrics": {"r2", "mae", "rmse", "mse", "inertia", "silhouette"}
    | {"accuracy", "precision", "recall", "f1", "confusion_matrix"},
    "exploration": {"correlation_heatmap", "feature_importance", "summary_statistics", "pca"},
    "plots": {"scatter", "box", "pair", "bar", "histogram", "heatmap"},
    "leakage": {"preprocessing", "preprocessing_cv", "train_on_test", "resampling", "target"},
}
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
CLOCK = re.compile(r"time|elapsed|seconds|\bdate\b|\d\.\d+ ?(?:m?s|min)\b|it/s| at 0x", re.I)
# A last cell, so that the kernel reports its own CPU time.
CPU_CELL = "print(sum(__import__('os').times()[:4]))"


def observed_facts(result):
    seen = result.observed
    svms = [model.scaled for model in seen.models if model.family == "svm"]
    winner = seen.named_winner
    return {
        "models": {model.family for model in seen.models},
        "metrics": set(seen.metrics),
        "exploration": set(seen.exploration),
        "plots": set(seen.plots),
        "leakage": {leak.kind for leak in seen.leakage},
        "missing_values_checked": seen.missing_values_checked,
        "class_balance_checked": seen.class_balance_checked,
        "test_fraction": seen.test_fraction,
        "svm_scaled": any(svms) if svms else None,
        "names_winner": winner if winner is None or winner in FAMILIES else "other",
    }


def compare(label, result):
    """(fact, labelled, observed, agrees) for each fact that the label has."""
    for fact, seen in observed_facts(result).items():
        if fact not in label or (fact == "class_balance_checked" and label[fact] is None):
            continue
        wanted = label[fact]
        if fact in VOCABULARY:
            wanted, seen = (sorted(VOCABULARY[fact] & set(words)) for words in (wanted, seen))
        near = fact == "test_fraction" and None not in (wanted, seen) and abs(wanted - seen) < 0.011
        yield fact, wanted, seen, near or wanted == seen


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "0/0"


def summarise(title, pairs):
    rows = [row for label, result in pairs for row in compare(label, result)]
    print(f"\n{title}: {len(pairs)} notebooks")
    for name in [*dict.fromkeys(row[0] for row in rows), "overall"]:
        agreed = [agrees for fact, _, _, agrees in rows if name in (fact, "overall")]
        print(f"  {name:24}{share(sum(agreed), len(agreed))}")
    right = [all(row[3] for row in compare(label, result)) for label, result in pairs]
    print(f"  {'every fact right':24}{share(sum(right), len(right))}")
    leaks = [(set(wanted), set(seen)) for fact, wanted, seen, _ in rows if fact == "leakage"]
    found = sum(len(wanted & seen) for wanted, seen in leaks)
    print(f"  {'leak precision':24}{share(found, sum(len(seen) for _, seen in leaks))}")
    print(f"  {'leak recall':24}{share(found, sum(len(wanted) for wanted, _ in leaks))}")
    traced = sum(result.observed.traced_calls for _, result in pairs)
    calls = sum(result.observed.model_calls for _, result in pairs)
    print(f"  {'model calls traced':24}{share(traced, calls)}")


def data_for(name, options):
    """The assignment's file in --data-folder, or None to let the grader find its own."""
    spec = find_assignment(name).rubric.data
    path = options.data_folder / spec.file if options.data_folder and spec else None
    return path if path and path.is_file() else None


def grade_all(groups, options, out):
    for name, labels in groups.items():
        folder = out / "submissions" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for label in labels:
            shutil.copy(options.folder / f"{label['id']}.ipynb", folder)
        results = grader.grade(
            folder,
            name,
            out / name,
            data=data_for(name, options),
            python=options.python,
            jobs=options.jobs,
            cell_timeout=options.cell_timeout,
            sandbox=True,
        )
        by_student = {result.student: result for result in results}
        yield from ((label, by_student[label["id"]]) for label in labels)


def report(pairs):
    statuses = Counter(result.status for _, result in pairs)
    print("Results:", ", ".join(f"{count} {status}" for status, count in statuses.items()))
    clean = [pair for pair in pairs if pair[1].status == "graded" and not pair[1].errors]
    print("Ran without an error:", share(len(clean), len(pairs)))
    sets = Counter(result.libraries or "usual" for _, result in pairs)
    print("Libraries:", ", ".join(f"{count} on {name}" for name, count in sorted(sets.items())))
    flags = Counter(flag.kind for _, result in pairs for flag in result.doubtful)
    print("Doubtful:", ", ".join(f"{count} {kind}" for kind, count in flags.items()) or "none")
    summarise("Without an error", clean)
    summarise("All", pairs)
    print("\nDisagreements (* the notebook had an error)")
    for label, result in pairs:
        mark = "*" if result.errors or result.status != "graded" else " "
        for fact, wanted, seen, agrees in compare(label, result):
            if not agrees:
                print(f"  {label['id']}{mark} {fact}: labelled {wanted}, observed {seen}")


def behaviour(run):
    """A run's errors, its printed numbers by cell (clock readings aside) and its CPU seconds."""
    *cells, last = run.cells
    numbers = {}
    for cell in cells:
        lines = (line for line in output_text(cell).splitlines() if not CLOCK.search(line))
        numbers[cell.number] = NUMBER.findall("\n".join(lines))
    errors = [(error.cell, error.kind, error.name) for error in run.errors]
    return errors, numbers, float(output_text(last) or "nan")


def gathering_seconds(notebook, run, loaded):
    """CPU time for lineage and every other fact: the first time, and once par is cached."""
    for _ in range(2):
        start = time.process_time()
        marking.gather(notebook, run, loaded.rubric, loaded.dataset, loaded.given)
        yield time.process_time() - start


def probe_costs(groups, options):
    """For each notebook, whether it behaves the same, and its times unless it met a limit."""
    for name, labels in groups.items():
        data, timeout = data_for(name, options), options.cell_timeout
        loaded = LoadedAssignment(name, Options(data=data, cell_timeout=timeout))
        python = Path(options.python) if options.python else None
        environment = find_environment(python, loaded.assignment.requirements)
        with (
            LocalExecutor(environment, "required") as probed,
            LocalExecutor(environment, "required", probe=False) as plain,
            ThreadPoolExecutor(2) as pool,  # At once, so that both meet the same noise.
        ):
            for label in labels:
                path = options.folder / f"{label['id']}.ipynb"
                notebook = read_notebook(path.read_bytes(), path.name)
                clock = {"number": len(notebook.cells) + 1, "kind": "code", "source": CPU_CELL}
                notebook.cells.append(notebook.cells[0].model_copy(update=clock))
                runs = list(
                    pool.map(LocalExecutor.run, (probed, plain), [loaded.job(notebook, {})] * 2)
                )
                (errors, numbers, cpu), (plain_errors, plain_numbers, plain_cpu) = map(
                    behaviour, runs
                )
                first, facts = gathering_seconds(notebook, runs[0], loaded)
                stopped = any(kind != "exception" for _, kind, _ in errors + plain_errors)
                print(
                    f"{label['id']}: {cpu:.2f} s of CPU with the probe, {plain_cpu:.2f} without, "
                    f"{facts:.2f} for the facts{', stopped at a limit' * stopped}",
                    flush=True,
                )
                changed = [cell for cell in numbers if numbers[cell] != plain_numbers[cell]]
                if errors != plain_errors:
                    print(f"  errors differ: {errors} with, {plain_errors} without")
                if changed:
                    print(f"  numbers differ in cells {changed}")
                times = None if stopped else (plain_cpu, cpu - plain_cpu, facts, first - facts)
                yield errors == plain_errors and not changed, times


def probe_check(groups, options):
    same, times = zip(*probe_costs(groups, options), strict=True)
    print("Same errors and numbers:", share(sum(same), len(same)))
    times = sorted(filter(None, times))
    for title, chosen in (
        ("All that ended", times),
        ("The quicker half", times[: len(times) // 2]),
    ):
        if chosen:
            own, probe, facts, par = map(sum, zip(*chosen, strict=True))
            print(
                f"{title}: {len(chosen)} notebooks, {own:.1f} s. Probe {probe / own:+.1%}, "
                f"facts {facts / own:+.1%}; par that was not yet cached {par:.1f} s"
            )


def labelled_groups(options):
    known = {assignment.rubric.name for assignment in list_assignments()}
    groups = {}
    for line in filter(str.strip, options.labels.read_text(encoding="utf-8-sig").splitlines()):
        label = json.loads(line)
        if label["assignment"] not in known:
            print(f"Skipped {label['id']}: there is no assignment {label['assignment']}")
        elif not (options.folder / f"{label['id']}.ipynb").is_file():
            print(f"Skipped {label['id']}: its notebook is not in the folder")
        else:
            groups.setdefault(label["assignment"], []).append(label)
    return groups


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--python", type=Path, help="the Python that runs the notebooks")
    parser.add_argument("--data-folder", type=Path, help="holds the assignments' data files")
    parser.add_argument("-o", "--out", type=Path, help="keep runs and reports here")
    parser.add_argument("-j", "--jobs", type=int)
    parser.add_argument("--cell-timeout", type=float, metavar="SECONDS")
    parser.add_argument("--probe-check", action="store_true")
    options = parser.parse_args()
    groups = labelled_groups(options)
    if options.probe_check:
        probe_check(groups, options)
        return
    with tempfile.TemporaryDirectory() as scratch:
        report(list(grade_all(groups, options, options.out or Path(scratch))))


if __name__ == "__main__":
    try:
        main()
    except grader.InputError as error:
        sys.exit(str(error))

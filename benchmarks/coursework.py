"""Compare what the grader observes in other courses' notebooks with labelled facts.

    python benchmarks/coursework.py FOLDER LABELS COURSE [--data-folder DIR] [-o OUT]

As `corpus.py`, but the rubrics are in the folder COURSE, where `grader new` drafted them, and a
notebook is right only if all its models, metrics and leaks are. A notebook that has no labels is
graded too. With the same OUT, stored runs are reused.
"""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

from corpus import grade_all, labelled_groups, observed_facts, share

import grader

FACTS = ("models", "metrics", "leakage")


def differences(label, result):
    seen = observed_facts(result)
    # Labels have no word for a baseline, a vote or another model of no family.
    seen["models"] -= {"other"}
    for fact in FACTS:
        wanted = set(label[fact])
        if wanted != seen[fact]:
            missed, extra = sorted(wanted - seen[fact]), sorted(seen[fact] - wanted)
            yield f"{fact}: missed {missed}, not labelled {extra}"


def report(pairs):
    clean = [result for _, result in pairs if result.status == "graded" and not result.errors]
    doubted = [r.student for _, r in pairs if any(f.kind == "unverified" for f in r.flags)]
    wrong = {
        label["id"]: list(differences(label, result)) if result.observed else [result.status]
        for label, result in pairs
        if "models" in label
    }
    print("Models, metrics and leaks all right:", share([*wrong.values()].count([]), len(wrong)))
    print("Ran without an error:", share(len(clean), len(pairs)))
    print("Unverified:", ", ".join(doubted) or "none")
    for label, result in pairs:
        errors = [f"cell {error.cell}: {error.message:.100}" for error in result.errors[:1]]
        for line in [*wrong.get(label["id"], []), *errors]:
            print(f"  {label['id']} {line}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )

    def path(text):
        return Path(text).resolve()

    parser.add_argument("folder", type=path)
    parser.add_argument("labels", type=path)
    parser.add_argument("course", type=path)
    parser.add_argument("--data-folder", type=path, help="holds the assignments' data files")
    parser.add_argument("-o", "--out", type=path, help="keep runs and reports here")
    parser.add_argument("-j", "--jobs", type=int)
    parser.set_defaults(python=None, cell_timeout=None)
    options = parser.parse_args()
    with contextlib.chdir(options.course), tempfile.TemporaryDirectory() as scratch:
        report(list(grade_all(labelled_groups(options), options, options.out or Path(scratch))))


if __name__ == "__main__":
    try:
        main()
    except grader.InputError as error:
        sys.exit(str(error))

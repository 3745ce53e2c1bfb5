"""Measures how far below par correct work falls, to set a rubric's `within`.

    python benchmarks/margins.py insurance --data insurance.csv

For each `score` criterion it prints the margin that passes the family's default settings on 99 of
100 seeds, at each test share. It is the calibration of `grader new`, with more fits.
"""

import argparse

from grader.assignment.catalog import find_assignment
from grader.assignment.data import load_dataset
from grader.authoring.margins import Calibration
from grader.checks.score import Score


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("assignment")
    parser.add_argument("--data")
    parser.add_argument("--effort", type=float, default=5, help="times the fits of `grader new`")
    parser.add_argument("--log", action="store_true", help="train on the logged target")
    options = parser.parse_args()
    assignment = find_assignment(options.assignment)
    rubric, dataset = assignment.rubric, load_dataset(assignment, options.data)
    calibration = Calibration(dataset, rubric.task, effort=options.effort, logged=options.log)
    print(f"{'criterion':16}{'within':8}{'share':7}{'needed':8}{'passing':9}pipeline")
    for criterion in (c for c in rubric.criteria if isinstance(c, Score)):
        for spread in calibration.spreads(criterion.family, criterion.metric, None):
            print(
                f"{criterion.id:16}{criterion.within:<8}{spread.share:<7.0%}{spread.gap():<8.3f}"
                f"{spread.passing(criterion):<9.1%}{spread.pipeline.label}"
            )


if __name__ == "__main__":
    main()

"""`grader validate`: whether an assignment is fit to hand out."""

import typer

from grader.cli import arguments

LABELS = {"ok": "ok", "note": "note", "fault": "FAULT"}


def validate(
    assignment: arguments.Named,
    data: arguments.Data = None,
    python: arguments.Python = None,
) -> None:
    """Check that the reference earns all, the starter nothing, and no seed fails correct work."""
    from grader.authoring.validating import validate_assignment
    from grader.grading.options import Options
    from grader.reports.text import count, one_line

    faults = 0
    for finding in validate_assignment(assignment, Options(data=data, python=python)):
        print(f"{LABELS[finding.level]:<6}{one_line(finding.message)}", flush=True)
        faults += finding.level == "fault"
    if faults:
        print(f"Not ready: {count(faults, 'fault')} to put right.")
        raise typer.Exit(1)
    print("Ready to hand out.")

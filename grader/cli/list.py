"""`grader list`: the assignments that can be named."""


def list_() -> None:
    """List the assignments: this folder's and the built-in ones."""
    from grader.assignment.catalog import list_assignments
    from grader.reports.text import count, one_line

    rubrics = [(each.rubric_path.stem, each.rubric) for each in list_assignments()]
    width = max((len(name) for name, _ in rubrics), default=0)
    for name, rubric in rubrics:
        points = count(rubric.max_score, "point")
        print(f"{one_line(name):<{width}}  {one_line(rubric.title)} ({rubric.task}, {points})")

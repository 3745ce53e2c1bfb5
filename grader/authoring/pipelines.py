"""Tables that `grader.definitions` replaces."""

from grader.definitions import FAMILIES, TASKS, families_for

DEFAULTS = {task: {family.name: family for family in families_for(task)} for task in TASKS}
NEEDS_SCALED_TARGET = tuple(f.name for f in FAMILIES.values() if f.needs_scaled_target)

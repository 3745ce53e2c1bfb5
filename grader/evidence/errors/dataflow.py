"""Which statements of a notebook went into the value of each name."""

from grader.evidence.errors.statements import Statement


class Dataflow:
    """The statements that ran, each linked to those that made the values that it used."""

    def __init__(self) -> None:
        self._steps: list[tuple[Statement, list[int]]] = []
        # The steps that made or changed each name's value. Two names for one value share a list.
        self._makers: dict[str, list[int]] = {}
        # The student's functions, classes and their objects, which may change what they are given.
        self._changers: set[str] = set()

    def ran(self, statement: Statement, reads: set[str]) -> None:
        """Note a statement that read these names, itself or through the functions it called."""
        if statement.alias_of in self._makers:
            self._makers |= dict.fromkeys(statement.replaces, self._makers[statement.alias_of])
            return
        written = statement.binds | statement.changes | statement.reshapes
        used = reads & self._changers
        changes_inputs = statement.changes_inputs or bool(used)
        written |= reads if changes_inputs and not statement.defines else set()
        self._changers -= statement.replaces
        makes_object = any(name[0].isupper() for name in used)
        if changes_inputs and (statement.defines or makes_object):
            self._changers |= statement.replaces
        self._steps.append((statement, self._latest(reads | (written - statement.replaces))))
        self._makers |= {name: [] for name in statement.replaces}
        for name in written:
            self._makers.setdefault(name, []).append(len(self._steps) - 1)

    def behind(self, names: set[str]) -> list[Statement]:
        """Every statement that these names' values depend on, in the order in which they ran."""
        pending, found = self._latest(names), set()
        while pending:
            step = pending.pop()
            if step not in found:
                found.add(step)
                pending += self._steps[step][1]
        return [self._steps[step][0] for step in sorted(found)]

    def _latest(self, names: set[str]) -> list[int]:
        return [self._makers[name][-1] for name in names if name in self._makers]

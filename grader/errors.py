"""The two ways in which grading can fail that are not a student's mistake."""


class InputError(Exception):
    """Input that cannot be used. The message is for people and says what to do."""


class GraderError(Exception):
    """A fault of the grader or of this machine. It is never charged to a student."""

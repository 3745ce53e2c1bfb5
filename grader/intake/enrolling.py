from grader.enrolment.student_ids import Enrolment as Class

__all__ = ["Class"]

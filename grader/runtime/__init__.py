"""All code that runs inside the student's process. It imports nothing else of grader."""

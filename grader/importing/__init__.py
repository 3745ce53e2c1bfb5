"""`grader import`: an assignment from one written for nbgrader or otter-grader."""

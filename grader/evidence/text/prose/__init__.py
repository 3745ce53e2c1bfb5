"""The student's discussion: which model it calls best, and whether it says why."""

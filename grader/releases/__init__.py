"""What is handed to students and to grading platforms, and what runs there."""

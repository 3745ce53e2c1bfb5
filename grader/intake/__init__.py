"""What was handed in: folders, archives, LMS names and notebooks."""

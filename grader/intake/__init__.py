"""What one student handed in: folders, archives and notebooks."""

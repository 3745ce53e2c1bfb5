"""The names in bulk downloads: whose each file is, and from which attempt."""

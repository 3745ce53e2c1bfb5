"""The models of a run: what they are, what they were tried on and how they scored."""

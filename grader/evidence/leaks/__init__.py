"""The ways in which a model can learn from its test rows."""

"""Finding a question's answer among all that a notebook showed or left in variables."""

"""Help with marking written answers: their order, and suggested points."""

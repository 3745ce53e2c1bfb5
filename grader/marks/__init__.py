"""The instructor's own marks: `marks.csv`, its history, and the final result that they give."""

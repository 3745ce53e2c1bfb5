"""What is asked: the rubric, the data set and par."""

"""The code inside the pytest process."""

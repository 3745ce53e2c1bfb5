"""Running one notebook, from outside: environment, kernel and limits."""

"""From a run's trace to facts: rows, models, leakage, plots and prose."""

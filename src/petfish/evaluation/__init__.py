"""Tasks, protocols, baselines and the verdict."""

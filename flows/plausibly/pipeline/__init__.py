"""A run, for any list of models. `run` has its order, and each step is a module."""

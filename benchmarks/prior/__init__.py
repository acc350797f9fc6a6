"""Fit the shipped prior. `__main__` calls the other modules in turn."""

"""How good a model is.

`comparison` holds XML against the gold, `terminals` does so for the page's leaves, `marks` adds both up,
and `folds` cross-validates.
"""

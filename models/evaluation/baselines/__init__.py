"""The five methods of the annotation paper's Table 1. Only `evaluate --methods` uses them.

Each gives one label to every one of a page's `fragments`. `classifiers` has ME and MEMM, `sequences` finds
their likeliest labels, `coupling` brings in the PCFG, and `methods` puts these together.
"""

from treegraft.models.evaluation.baselines.methods import Baselines

__all__ = ["Baselines"]

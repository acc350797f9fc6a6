"""The static HTML report of `evaluate` and `review`: an index, and one file for each page.

A crawled page reaches it only as escaped text. Its policy also forbids requests, and scripts but its own.
"""

from treegraft.report.rendering import render_evaluation, render_review
from treegraft.report.wording import by_status, percent, verdict

__all__ = ["by_status", "percent", "render_evaluation", "render_review", "verdict"]

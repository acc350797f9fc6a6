"""How often does the pruned decoder find the exact decoder's best score, on pages of up to 200 leaves?

The exact decoder has no beam, and also gets the arcs that sifting by their final scores would drop. Both
are offered the same arcs, since an arc's score depends on which others are.
"""

import math

from benchmarks.corpora import model_of, tasks_of
from benchmarks.tables import print_table
from treegraft.models.decoder.parsing import EXACT
from treegraft.models.errors import OverLimit
from treegraft.models.node_annotator import NodeAnnotator
from treegraft.models.page import read_page

MAX_LEAVES, GOAL = 200, 0.99


def main() -> None:
    rows = []
    for family in ("cases", "swde", "listings"):
        n_pages = n_equal = n_too_large = 0
        for task in tasks_of(family):
            annotator = model_of(task).annotator
            if isinstance(annotator, NodeAnnotator):
                continue
            pages = (read_page(path.read_bytes()) for path in sorted(task.glob("test/*.html")))
            for observed in (annotator.observe(page) for page in pages if page.n_leaves <= MAX_LEAVES):
                pruned = annotator.decode(annotator.scorer.score(observed).arcs, observed)
                try:
                    arcs = annotator.scorer.weigh(annotator.scorer.offer(observed), margin=math.inf).arcs
                    exact = annotator.decode(arcs, observed, EXACT)
                except OverLimit:
                    n_too_large += 1
                    continue
                n_pages += bool(exact)
                n_equal += bool(exact and pruned and pruned.score > exact.score - 1e-6)
        rows.append((family, n_pages, n_equal, n_too_large))
    rows.append(("all", *(sum(row[column] for row in rows) for column in (1, 2, 3))))
    print_table(("family", "pages", "best score found", "too large to decode exactly"), rows)
    if rows[-1][2] < GOAL * rows[-1][1]:
        raise SystemExit(f"The pruned decoder finds the best score on less than {GOAL:.0%} of the pages.")


if __name__ == "__main__":
    main()

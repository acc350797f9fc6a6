"""Keep a column's work bounded. Items compete by the score of the page's whole prefix up to them."""

import heapq

from treegraft.models.decoder.chart import NONE, Chart, outlook
from treegraft.models.grammar.tables import NEVER
from treegraft.models.kernel import kernel

SLACK = 6.0
"""What an item derived in a crowded column may lose against the worst item that was let in."""


@kernel
def best_items(chart: Chart, beam: float, width: int) -> tuple[list[int], float]:
    """The column's items that are worth going on with, and the score below which none derived from them is.

    The document's own items always go on, so that some parse reaches the end.
    """
    numbers, number = [0][:0], chart.columns[chart.sizes[0].column].latest_item
    while number != NONE:
        numbers.append(number)
        number = chart.items[number].next_in_column
    scores = [outlook(chart, number) for number in numbers]
    floor = max(scores) - beam if scores else NEVER
    least, last = _weakest(scores, width)
    kept = [
        number
        for at, number in enumerate(numbers)
        if (scores[at] >= floor and (scores[at], -at) >= (least, last)) or chart.items[number].element == 0
    ]
    return kept, max(floor, least - SLACK)


@kernel
def keep_best_waiters(chart: Chart, width: int) -> None:
    sizes = chart.sizes[0]
    waiters = chart.waiters[chart.columns[sizes.column].first_waiter : sizes.waiters]
    if len(waiters) > width:
        scores = [outlook(chart, waiter.item) + waiter.stays_open for waiter in waiters]
        weakest = _weakest(scores, width)
        sizes.waiters -= len(waiters)
        for at, waiter in enumerate(waiters):
            if (scores[at], -at) >= weakest or chart.items[waiter.item].element == 0:
                chart.waiters[sizes.waiters] = waiter
                sizes.waiters += 1


@kernel
def _weakest(scores: list[float], width: int) -> tuple[float, int]:
    """The least (score, -index) among the best `width`, so that ties cannot widen the search."""
    if len(scores) <= width:
        return NEVER, -len(scores)
    ranked = [(score, -at) for at, score in enumerate(scores)]
    heapq.heapify(ranked)
    while len(ranked) > width:
        heapq.heappop(ranked)
    return ranked[0]

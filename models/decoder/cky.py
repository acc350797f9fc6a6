"""Fill the chart from left to right, predicting top-down. A column is where some value may begin.

With [A i q k] for "A, begun at i, is in state q and the next value begins at k", and [A i k] for a
finished A, in log space:

    predict   [A k 0 k]   = opens(A, k)
    scan      [A i q' k'] = [A i q k] + stays_open(A, i, k) + step(q, t) + arc(k, k', t)
    skip      [A i q k+1] = [A i q k]                                    only straight after a value
    finish    [A i k]     = [A i q k] + ended(A, i, k) + stop(q)
    attach    [A i q' k]  = [A i q j] + stays_open(A, i, j) + step(q, B) + [B j k]

Each score belongs to one rule application, so with an infinite beam the search is exact.
"""

import heapq
from typing import NamedTuple

import numpy as np

from treegraft.models.decoder.chart import (
    DONE,
    NONE,
    Chart,
    add_edge,
    add_waiter,
    new_item,
    outlook,
    successor,
)
from treegraft.models.decoder.pruning import best_items, keep_best_waiters
from treegraft.models.features.context import Context
from treegraft.models.features.spans import WIDTH, describe_opening, describe_pair, span_score
from treegraft.models.grammar.tables import NEVER, Tables, advance, child_of, finish
from treegraft.models.kernel import Array, kernel, tight
from treegraft.models.maxent.weights import log_sigmoid

ITEM_BITS = 27


class Spans(NamedTuple):
    """What the span scores are computed from."""

    context: Context
    observations: Array
    table: Array
    weights: Array


class Search(NamedTuple):
    """At most `width` items survive, within `beam` of a column's best. `plain` has no skips or spans."""

    beam: float
    width: int
    plain: bool = False


@kernel
def fill(chart: Chart, tables: Tables, arcs: Array, arc_ends: Array, spans: Spans, search: Search) -> int:
    """Return the finished document, or NONE. `arc_ends` is the first column after each arc, if it has one."""
    columns, sizes, end = chart.columns, chart.sizes[0], len(chart.columns) - 1
    row, prefixes = np.zeros(WIDTH, np.int64), np.empty(len(tables.can_begin))
    columns[0].latest_item = new_item(chart, 0, 0, 0, 0, 0, 0.0)
    chart.items[0].next_in_column = NONE
    add_edge(chart, 0, NONE, NONE, NONE, 0.0)
    for at in range(end):
        sizes.column, columns[at].first_waiter = at, sizes.waiters
        here = arcs[columns[at].first_arc : columns[at + 1].first_arc]
        survivors, floor = best_items(chart, search.beam, search.width)
        floor -= min(max(here["score"].max(), 0.0), search.beam)
        _finish_all(chart, tables, spans, search.plain, row, survivors, floor)
        keep_best_waiters(chart, search.width)
        _predict(chart, tables, spans, search.plain, row, here, prefixes, floor)
        _scan(chart, tables, here, arc_ends, floor)
        for number in survivors[: 0 if search.plain else len(survivors)]:
            item = chart.items[number]
            add_edge(
                chart, successor(chart, number, at + 1, item.last, item.state)[0], number, NONE, NONE, 0.0
            )
        if sizes.overflowed:
            return NONE
    sizes.column, columns[end].first_waiter = end, sizes.waiters
    return _finish_all(chart, tables, spans, True, row, best_items(chart, np.inf, len(chart.items))[0], NEVER)


@kernel
def _finish_all(
    chart: Chart, tables: Tables, spans: Spans, plain: bool, row: Array, survivors: list[int], floor: float
) -> int:
    """Finish and attach elements, innermost first. Returns the document if this is the last column."""
    at, n_elements = chart.sizes[0].column, len(tables.can_begin)
    is_last = at == len(chart.columns) - 1
    agenda = [_priority(chart, number, n_elements) for number in survivors]
    heapq.heapify(agenda)
    while agenda and not chart.sizes[0].overflowed:
        span = -agenda[0] >> ITEM_BITS
        start, element = divmod(span, n_elements)
        ended = stays_open = 0.0
        if element and not plain:
            odds = _ended(chart, spans, row, element % len(tables.rules), start)
            ended, stays_open = log_sigmoid(odds), log_sigmoid(-odds)
        done = NONE
        while agenda and -agenda[0] >> ITEM_BITS == span:
            number = -heapq.heappop(agenda) & ((1 << ITEM_BITS) - 1)
            if outlook(chart, number) + stays_open >= floor:
                add_waiter(chart, number, stays_open)
            if element or is_last:
                done = _finish(chart, tables, number, ended, done, floor)
        if element == 0:
            return done
        if done != NONE:
            before = chart.sizes[0].items
            _attach(chart, tables, done, floor)
            for number in range(before, chart.sizes[0].items):
                heapq.heappush(agenda, _priority(chart, number, n_elements))
    return NONE


@tight
def _priority(chart: Chart, number: int, n_elements: int) -> int:
    item = chart.items[number]
    return -int((item.start * n_elements + item.element) << ITEM_BITS | number)


@tight
def _ended(chart: Chart, spans: Spans, row: Array, rank: int, start: int) -> float:
    first, piece = chart.columns[start].observation, chart.columns[chart.sizes[0].column].observation
    describe_pair(row, spans.context, spans.observations[first], spans.observations[piece])
    return span_score(row, rank, spans.table, spans.weights)


@tight
def _finish(chart: Chart, tables: Tables, number: int, ended: float, done: int, floor: float) -> int:
    item = chart.items[number]
    weight = ended + finish(tables, item.element % len(tables.rules), item.last, item.state)
    if outlook(chart, number) + weight > floor:
        if done == NONE:
            done = new_item(chart, item.column, item.element, item.start, DONE, 0, item.prefix)
        add_edge(chart, done, number, NONE, NONE, weight)
    return done


@tight
def _attach(chart: Chart, tables: Tables, done: int, floor: float) -> None:
    child, n_ranks = chart.items[done], len(tables.rules)
    rank = child.element % n_ranks
    symbol = tables.can_begin.shape[1] + rank
    for at in range(chart.columns[child.start].first_waiter, chart.columns[child.start + 1].first_waiter):
        waiter = chart.waiters[at]
        parent = chart.items[waiter.item]
        choice = tables.choice_of[parent.element % n_ranks, symbol]
        if choice >= 0 and child_of(tables, parent.element, parent.last == 0, rank) == child.element:
            state, weight = advance(tables, parent.element % n_ranks, parent.last, parent.state, choice)
            weight += waiter.stays_open
            if outlook(chart, waiter.item) + weight + child.score > floor:
                number = successor(chart, waiter.item, child.column, choice + 1, state)[0]
                add_edge(chart, number, waiter.item, done, NONE, weight)


@tight
def _predict(
    chart: Chart,
    tables: Tables,
    spans: Spans,
    plain: bool,
    row: Array,
    arcs: Array,
    prefixes: Array,
    floor: float,
) -> None:
    """Open each element that some item expects and that can begin with one of the column's arcs."""
    at = chart.sizes[0].column
    prefixes[:] = NEVER
    for waiter in chart.waiters[chart.columns[at].first_waiter : chart.sizes[0].waiters]:
        _expect(chart, tables, waiter.item, waiter.stays_open, prefixes)
    if not plain:
        describe_opening(row, spans.context, spans.observations[chart.columns[at].observation])
    for element in range(1, len(prefixes)):
        if prefixes[element] > floor and _can_begin(tables, element, arcs):
            opens = 0.0 if plain else span_score(row, element, spans.table, spans.weights)
            if prefixes[element] + opens > floor:
                number = new_item(chart, at, element, at, 0, 0, prefixes[element])
                add_edge(chart, number, NONE, NONE, NONE, opens)
                add_waiter(chart, number, 0.0)
                _expect(chart, tables, number, 0.0, prefixes)


@tight
def _expect(chart: Chart, tables: Tables, number: int, stays_open: float, prefixes: Array) -> None:
    item, n_terminals = chart.items[number], tables.can_begin.shape[1]
    rank = item.element % len(tables.rules)
    rule = tables.rules[rank]
    for choice in range(rule.n_choices):
        symbol = tables.choices[rule.first_choice + choice].symbol
        child = (
            child_of(tables, item.element, item.last == 0, symbol - n_terminals)
            if symbol >= n_terminals
            else -1
        )
        if child >= 0:
            weight = advance(tables, rank, item.last, item.state, choice)[1]
            prefixes[child] = max(prefixes[child], outlook(chart, number) + stays_open + weight)


@tight
def _can_begin(tables: Tables, element: int, arcs: Array) -> bool:
    at = 0
    while at < len(arcs) and not tables.can_begin[element, arcs[at].terminal]:
        at += 1
    return at < len(arcs)


@tight
def _scan(chart: Chart, tables: Tables, arcs: Array, arc_ends: Array, floor: float) -> None:
    column = chart.columns[chart.sizes[0].column]
    for waiter in chart.waiters[column.first_waiter : chart.sizes[0].waiters]:
        item = chart.items[waiter.item]
        rank = item.element % len(tables.rules)
        for offset, arc in enumerate(arcs):
            choice, end = tables.choice_of[rank, arc.terminal], arc_ends[column.first_arc + offset]
            if choice >= 0 and end != NONE:
                state, weight = advance(tables, rank, item.last, item.state, choice)
                weight += waiter.stays_open + arc.score
                if outlook(chart, waiter.item) + weight > floor:
                    number = successor(chart, waiter.item, end, choice + 1, state)[0]
                    add_edge(chart, number, waiter.item, NONE, column.first_arc + offset, weight)

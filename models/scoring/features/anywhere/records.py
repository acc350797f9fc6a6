"""How an arc repeats: in its group, and among the page's records."""

from collections.abc import Iterator

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.scoring.company import numbered
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps, sums_above
from treegraft.models.scoring.groups import greatest, n_distinct, total

TIED = -1e-9


def columns(offer: Offer) -> Iterator[Column]:
    yield from _of_group(offer)
    every = np.ones(len(offer.arcs))
    sizes = n_distinct(offer.groups, offer.holders, every)
    n_values = n_distinct(offer.groups, offer.same_value, every)
    variety = n_values / total(offer.groups)
    yield Anywhere.VARIETY, (sizes > 2) * (1 + np.searchsorted((0.15, 0.35, 0.7, 0.95), variety))
    yield Anywhere.VARIETY, (sizes > 2) & (n_values == 1)

    records, n_records = _records(offer)
    inside, behind = records > 0, offer.scores - offer.best(offer.by(records))
    offsets = offer.first["leaf"] - offer.page.nodes["first_leaf"][records]
    yield Anywhere.IN_RECORD, 1 + inside + 2 * (n_records > 1)
    yield from steps(Anywhere.IN_RECORD, offsets * inside, 0, 2, 6)
    yield from steps(Anywhere.IN_RECORD, np.where(inside, behind, -np.inf), -3, -1, TIED)
    n_with, n_best = n_distinct(offer.groups, records, inside), total(offer.groups, inside & (behind == 0))
    yield from steps(Anywhere.IN_RECORD, n_with / max(n_records, 2), 0.3, 0.7, 0.95)
    yield from steps(Anywhere.IN_RECORD, n_best / max(n_records, 2), 0.1, 0.4, 0.8)


def _of_group(offer: Offer) -> Iterator[Column]:
    """Against its terminal's best group, and whether it is as large as those of the other terminals."""
    sizes, gains = total(offer.groups), total(offer.groups, offer.scores.clip(-4, 6) + 4)
    best, leading = greatest(offer.terminals, gains), np.zeros(len(offer.properties), int)
    yield from steps(Anywhere.GROUP, gains / np.maximum(best, 1), 0.2, 0.5, 0.8, 0.99)
    yield from steps(Anywhere.GROUP, gains / sizes - 4, -3, -1, 1, 3)
    leading[offer.terminals[gains == best]] = sizes[gains == best]
    is_other = offer.terminals[:, None] != np.arange(len(leading))
    yield Anywhere.GROUP, ((sizes[:, None] == leading) & is_other).sum(axis=1) * (sizes > 1)


def _records(offer: Offer) -> tuple[Array, int]:
    """The record that each arc is in, or 0, and their number: like blocks with most kinds of likely value."""
    nodes, numbers = offer.page.nodes, np.arange(len(offer.page.nodes))
    chances = np.zeros((len(offer.properties), offer.page.n_leaves + 2))
    np.maximum.at(chances, (offer.terminals, offer.first["leaf"] + 1), (1 + np.tanh(offer.scores / 4)) / 2)
    before = np.cumsum(chances**2, axis=1)
    held = np.sqrt((before[:, nodes["end_leaf"]] - before[:, nodes["first_leaf"]]).clip(0, 1)).sum(axis=0)
    held *= (nodes["block"] == numbers) & (nodes["end_leaf"] - nodes["first_leaf"] > 2)
    looks = numbered(nodes["path"] + nodes["class_path"][nodes["parent"]])
    held *= looks == np.bincount(looks, held**2).argmax()
    chosen = held > held.max() / 3
    return sums_above(nodes["parent"], (chosen * numbers)[:, None])[offer.holders, 0], int(chosen.sum())

"""Our own code for what numba is slow to compile, against the same source run by Python."""

import itertools
import sys
import weakref
from typing import NamedTuple

import numba
import numpy as np
import pytest

from treegraft.models.kernel import kernel, tight

BOUNDS = [-9, -5, -2, 0, 1, 4, 5, 9]


def same(compiled, *arguments):
    copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
    expected = compiled.py_func(*copies)
    np.testing.assert_equal(compiled(*arguments), expected)
    np.testing.assert_equal(arguments, tuple(copies))


@kernel
def indexed(table, row, column):
    table[row, column] += table[column][row] + len(table[row])
    return table[row], table[row, column]


@kernel
def sliced(table, start, stop):
    table[1][start:stop] = 7.9
    return table[start:stop], table[0][start:], table[0][:stop], table[start:stop].size


@pytest.mark.parametrize("laid_out", [lambda table: table[:5, :5].copy(), lambda table: table[::-2, 1::2]])
def test_items_rows_and_slices(laid_out):
    for row, column in itertools.product(range(-5, 5), repeat=2):
        same(indexed, laid_out(np.arange(100, dtype=np.int32).reshape(10, 10)), row, column)
    for start, stop in itertools.product(BOUNDS, repeat=2):
        same(sliced, laid_out(np.arange(100, dtype=np.int32).reshape(10, 10)), start, stop)


@kernel
def allocated(size):
    empty = np.empty((2, size), np.int8)
    return (
        np.zeros((size, 3)),
        np.ones(size, np.bool_),
        np.full(size, -1),
        np.full((2, size), 0.5, np.float32),
        empty.strides,
    )


def test_new_arrays():
    same(allocated, 3)
    assert [each.dtype for each in allocated(0)[:4]] == [each.dtype for each in allocated.py_func(0)[:4]]
    for size in (-1, 2**62):
        with pytest.raises(ValueError, match="negative or too large"):
            allocated(size)


@tight
def extremes(first, second):
    return min(first, second), max(first, second, 1), int(second), first in (2, -4)


def test_extremes():
    for pair in itertools.product([-3, 2, float("nan")], [-2.5, 7]):
        same(extremes, *pair)


class Pair(NamedTuple):
    given: np.ndarray
    made: np.ndarray


@kernel
def longer(pair):
    if len(pair.made) > 3:
        raise IndexError("too long")
    return np.concatenate((pair.given[:1], pair.made))[::-1]


@kernel
def passed_around(given, n_turns):
    pair, kept = Pair(given[1:], np.zeros(1)), [given[:2]]
    first = pair.made[:1]
    for turn in range(n_turns):
        made = longer(pair)
        for at, value in enumerate(pair.given):
            made[0] += at * value
        pair = Pair(given[turn:], made.copy())
        kept[0] = pair.made[1:]
    if n_turns == 1:
        return first, given[1:]
    return kept[0], pair.given


@pytest.mark.parametrize("n_turns", range(4))
def test_a_result_keeps_alive_what_it_views_and_nothing_else_does(n_turns):
    given = np.arange(5.0)
    same(passed_around, given, n_turns)
    before = sys.getrefcount(given)
    result = passed_around(given, n_turns)
    assert sys.getrefcount(given) == before + 1
    watched, given = weakref.ref(given), None
    assert watched() is not None
    del result
    assert watched() is None


def test_all_that_a_kernel_allocates_is_freed():
    runtime = numba.core.runtime
    runtime._nrt_python.memsys_enable_stats()
    for n_turns in range(4):
        passed_around(np.arange(5.0), n_turns)
    counts = runtime.rtsys.get_allocation_stats()
    runtime._nrt_python.memsys_disable_stats()
    assert counts.mi_alloc == counts.mi_free > 0


def test_an_error_in_a_callee_reaches_python():
    with pytest.raises(IndexError, match="too long"):
        passed_around(np.arange(5.0), 4)


def test_other_code_compiles_as_ever():
    same(allocated, 2)
    same(numba.njit(lambda size: (np.zeros((size, 3)), max(size, 1))), 2)


def test_an_index_out_of_bounds_raises_where_bounds_are_checked(monkeypatch):
    """`make test-bounds` rests on this."""
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    checked = kernel(indexed.py_func)
    checked._cache.disable()
    for row, column in [(2, 0), (0, -3)]:
        with pytest.raises(IndexError):
            checked(np.zeros((2, 2)), row, column)

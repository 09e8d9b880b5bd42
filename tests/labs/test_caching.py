"""The labs' caches keep to one limit in bytes."""

import weakref
from dataclasses import dataclass

import numpy as np
import pytest

import saddle_engine as se
from saddle_playground.framework import caching
from saddle_playground.framework.caching import remembered


@pytest.fixture(autouse=True)
def room_for_three_megabytes(monkeypatch):
    monkeypatch.setattr(caching, "MOST_BYTES", 3.5e6)


@dataclass(eq=False)
class Holder:
    content: object


def cached(most):
    """`remembered`, for a plain function."""

    def decorate(function):
        @remembered(most)
        def work(*arguments):
            yield se.Progress()
            return function(*arguments)

        return lambda *arguments: se.finish(work(*arguments))

    return decorate


def megabytes(count):
    return np.zeros(count * 10**6, np.uint8)


def test_the_result_that_was_used_longest_ago_goes_whichever_cache_has_it():
    plain = cached(100)(lambda name: Holder({"deep": [megabytes(1)]}))

    @remembered(100)
    def long(name):
        yield se.Progress()
        return Holder(megabytes(1)[:1])  # a view keeps its whole array

    kept = {
        "a": weakref.ref(plain("a")),
        "b": weakref.ref(se.finish(long("b"))),
        "c": weakref.ref(plain("c")),
    }
    assert plain("a") is kept["a"]()
    plain("d")
    assert [name for name, result in kept.items() if result()] == ["a", "c"]


def test_a_result_over_the_limit_stays_until_the_next():
    make = cached(100)(megabytes)
    large = weakref.ref(make(5))
    assert make(5) is large()
    make(1)
    assert large() is None


def test_a_table_that_results_share_with_their_arguments_is_not_counted_for_each():
    table, fit = Holder(megabytes(3)), cached(100)(lambda table, ridge: Holder(table))
    fits = [fit(table, ridge) for ridge in range(5)]
    assert fits == [fit(table, ridge) for ridge in range(5)]


def test_small_results_are_limited_by_their_count():
    make = cached(2)(Holder)
    first, second, third = map(make, range(3))
    assert (make(1), make(2)) == (second, third) and make(0) is not first

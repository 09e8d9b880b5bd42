"""Caches that share one limit in bytes. `lru_cache` has none, and would remember a spent generator."""

import gc
import itertools
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, ParamSpec, TypeVar
from weakref import WeakSet

import numpy as np

P = ParamSpec("P")
Y = TypeVar("Y")
R = TypeVar("R")

MOST_BYTES = 100 * 10**6
"""For all the caches of a process. The newest result is kept even if it is larger."""

_lock = threading.Lock()
_uses = itertools.count()
_caches: WeakSet["_Cache"] = WeakSet()


class _Entry(NamedTuple):
    result: Any
    size: int
    used: int


class _Cache:
    def __init__(self, most: int) -> None:
        self.most, self.size = most, 0
        self.entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        with _lock:
            _caches.add(self)

    def find(self, key: Hashable) -> _Entry | None:
        with _lock:
            if entry := self.entries.get(key):
                self.entries[key] = entry._replace(used=next(_uses))
                self.entries.move_to_end(key)
            return entry

    def keep(self, key: Hashable, result: R) -> R:
        seen: set[int] = set()
        _bytes_in(key, seen)  # a result may refer to its arguments, such as a table that many results share
        entry = _Entry(result, _bytes_in(result, seen), next(_uses))
        with _lock:
            if self.entries.setdefault(key, entry) is entry:
                self.size += entry.size
            if len(self.entries) > self.most:
                self.drop_oldest()
            while sum(cache.size for cache in _caches) > max(MOST_BYTES, entry.size):
                min((cache for cache in _caches if cache.entries), key=_Cache.oldest_use).drop_oldest()
        return result

    def oldest_use(self) -> int:
        return next(iter(self.entries.values())).used

    def drop_oldest(self) -> None:
        self.size -= self.entries.popitem(last=False)[1].size


def remembered(most: int) -> Callable[[Callable[P, Generator[Y, Any, R]]], Callable[P, Generator[Y, Any, R]]]:
    """For a generator that yields progress and returns a result: `result = yield from work(...)`.

    A remembered result comes back with no yield at all. Work that is abandoned leaves nothing behind.
    """

    def decorate(work: Callable[P, Generator[Y, Any, R]]) -> Callable[P, Generator[Y, Any, R]]:
        cache = _Cache(most)

        @wraps(work)
        def recall(*arguments: P.args, **keywords: P.kwargs) -> Generator[Y, Any, R]:
            found = cache.find(key := (arguments, tuple(keywords.items())))
            return found.result if found else cache.keep(key, (yield from work(*arguments, **keywords)))

        return recall

    return decorate


def _bytes_in(root: object, seen: set[int]) -> int:
    """Of all that it keeps alive, apart from code and what has been seen."""
    size, waiting = 0, [root]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, (type, ModuleType, FunctionType)):
            seen.add(id(each))
            size += sys.getsizeof(each)  # of an array, this includes the numbers only if it is no view
            waiting += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
    return size

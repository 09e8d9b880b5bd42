"""A bounded cache for long work, which `lru_cache` cannot give: it would remember a spent generator."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
Y = TypeVar("Y")
R = TypeVar("R")


def remembered(most: int) -> Callable[[Callable[P, Generator[Y, Any, R]]], Callable[P, Generator[Y, Any, R]]]:
    """For a generator that yields progress and returns a result: `result = yield from work(...)`.

    A remembered result comes back with no yield at all. Work that is abandoned leaves nothing behind.
    """

    def decorate(work: Callable[P, Generator[Y, Any, R]]) -> Callable[P, Generator[Y, Any, R]]:
        results: OrderedDict[Hashable, R] = OrderedDict()
        lock = threading.Lock()

        @wraps(work)
        def recall(*arguments: P.args, **keywords: P.kwargs) -> Generator[Y, Any, R]:
            key = arguments, tuple(keywords.items())
            with lock:
                if key in results:
                    results.move_to_end(key)
                    return results[key]
            result = yield from work(*arguments, **keywords)
            with lock:
                results[key] = result
                if len(results) > most:
                    results.popitem(last=False)
            return result

        return recall

    return decorate

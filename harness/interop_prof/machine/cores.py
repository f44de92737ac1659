"""Spreads work over the cores. It is for NumPy and DuckDB, which let other threads run."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 8


def side_by_side(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) == 1:
        return [function(items[0])]
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_THREADS)) as pool:
        return list(pool.map(function, items))


class once(Generic[Result]):
    """A cached property that threads may ask for at the same time. Only the first works it out."""

    def __init__(self, function: Callable[[Any], Result]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        name, known = self._function.__name__, vars(instance)
        with known.setdefault(f"{name} lock", threading.Lock()):
            if name not in known:
                known[name] = self._function(instance)
        return cast(Result, known[name])

    if TYPE_CHECKING:

        def __set__(self, instance: Any, value: Result) -> None: ...

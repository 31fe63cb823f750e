"""Spreading CPU-bound work over the cores. The workers are forked, so that they share what is parsed already."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from goalgate.core.errors import CannotJudge

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_WORKER = 40
_MAX_WORKERS = 8
# Several batches for each worker, so that none idles while another has a backlog.
_BATCHES_PER_WORKER = 6

# The workers inherit the work through this list, since a closure cannot be pickled.
_work_in_hand: list[Callable[[Sequence[Any]], Any]] = []


def spread(items: Sequence[Item], work: Callable[[Sequence[Item]], Result]) -> list[Result]:
    """Call `work` on batches of the items, and give each call's result."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(items) // _ITEMS_PER_WORKER)
    if workers < 2 or not _can_fork():
        return [work(items)]
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from math import ceil
    from multiprocessing import get_context

    size = ceil(len(items) / (workers * _BATCHES_PER_WORKER))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    _work_in_hand.append(work)
    try:
        with ProcessPoolExecutor(workers, get_context("fork"), initializer=_end_with_parent) as pool:
            return list(pool.map(_work_on, batches))
    except BrokenProcessPool:
        raise CannotJudge("a worker process was killed; is memory short?") from None
    finally:
        _work_in_hand.pop()


def _can_fork() -> bool:
    """A child forked beside other threads may inherit a lock that nobody will release."""
    from threading import active_count

    return sys.platform != "win32" and active_count() == 1


def _work_on(batch: Sequence[Any]) -> Any:
    return _work_in_hand[-1](batch)


def _end_with_parent() -> None:
    """A pool's workers would wait for ever if goalgate were killed outright."""
    from multiprocessing import parent_process
    from threading import Thread

    def wait_for_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=wait_for_parent, daemon=True).start()

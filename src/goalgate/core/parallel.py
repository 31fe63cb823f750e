"""Spreading CPU-bound work over the cores.

multiprocessing takes longer to import and start than a small project takes to check, and its workers would
not share the parsed modules that the parent holds, so this forks directly. Without fork it runs in one process.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from goalgate.core.errors import CannotJudge

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_WORKER = 20
_MAX_WORKERS = 8
_MAX_BATCHES = 128


def spread(items: Sequence[Item], work: Callable[[Iterator[Item]], Result]) -> list[Result]:
    """Call `work` once in each process, on its share of the items."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(items) // _ITEMS_PER_WORKER)
    threading = sys.modules.get("threading")
    if workers < 2 or not hasattr(os, "fork") or (threading and threading.active_count() > 1):
        return [work(iter(items))]
    size = -(-len(items) // _MAX_BATCHES)
    # A pipe of one-byte tickets hands out the batches, so that no worker idles while another has a backlog.
    tickets, issuer = os.pipe()
    os.write(issuer, bytes(range(-(-len(items) // size))))
    os.close(issuer)

    def share() -> Iterator[Item]:
        while ticket := os.read(tickets, 1):
            yield from items[ticket[0] * size : (ticket[0] + 1) * size]

    children = [_start(lambda: work(share())) for _ in range(workers - 1)]
    try:
        results = [work(share())]
    finally:
        answers = [_finish(*child) for child in children]
        os.close(tickets)
    for answer in answers:
        outcome = pickle.loads(answer) if answer else CannotJudge("a worker process was killed; is memory short?")
        if isinstance(outcome, Exception):
            raise outcome
        results.append(outcome)
    return results


def _start(work: Callable[[], object]) -> tuple[int, int]:
    reader, writer = os.pipe()
    if child := os.fork():
        os.close(writer)
        return child, reader
    try:
        os.close(reader)
        try:
            outcome = work()
        except Exception as error:
            outcome = error
        with open(writer, "wb") as pipe:
            pipe.write(pickle.dumps(outcome))
    finally:
        os._exit(0)


def _finish(child: int, reader: int) -> bytes:
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    return b"" if os.waitpid(child, 0)[1] else answer

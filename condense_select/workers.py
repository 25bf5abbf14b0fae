"""Spreads documents over the CPU's cores, one thread to a document.

The networks are so small that PyTorch's threads inside one operation gain nothing, and lose a great deal when another
program wants a core. One thread also makes the arithmetic, and so the summary, the same on any number of cores.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier
from typing import TypeVar

import torch

_MOST_THREADS = 4  # more would only queue for the interpreter's lock

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map over the items with as many threads as `torch.set_num_threads` allows."""
    return list(_pool(os.getpid(), torch.get_num_threads()).map(function, items))


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """Each process has its own, since threads do not survive a fork."""
    size = min(threads, _MOST_THREADS)
    pool, all_started = ThreadPoolExecutor(size, "condense-select"), Barrier(size)

    def go_single(_: int) -> None:
        torch.get_num_threads()  # a thread's first call applies the default, which must not undo the next line
        torch.set_num_threads(1)
        all_started.wait()

    list(pool.map(go_single, range(size)))
    torch.set_num_threads(threads)  # the calls above also changed the default for threads yet to start
    return pool

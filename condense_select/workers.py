"""Spreads documents over the CPU's cores, one thread to a document, and for long lists one process to a core.

The networks are so small that PyTorch's threads inside one operation gain nothing, and lose a great deal when another
program wants a core. One thread also makes the arithmetic, and so the summary, the same on any number of cores.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import torch
from tqdm import TMonitor

_MOST_THREADS = 4  # more would only queue for the interpreter's lock
_THREAD_NAME = "condense-select"
_ITEMS_PER_PROCESS = 128  # fewer would not repay its start
_ITEMS_PER_TASK = 8

_inherited: Any = None  # in a forked process, the function and the items

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map over the items with as many threads as `torch.set_num_threads` allows."""
    threads = torch.get_num_threads()
    if threads == 1:
        return list(map(function, items))
    # Single calls all go to one thread, whose caches then stay warm.
    size = 1 if len(items) == 1 else min(threads, _MOST_THREADS)
    return list(_pool(os.getpid(), size).map(function, items))


def processes_for(items: int) -> int:
    """Return how many processes should share so many items. Threads spend half their time queueing for the lock.

    Forking is safe only on Linux, and only while no other thread can be holding a lock that the child needs.
    """
    others = set(threading.enumerate()) - {threading.current_thread()}
    is_alone = all(thread.name.startswith(_THREAD_NAME) or isinstance(thread, TMonitor) for thread in others)
    if sys.platform != "linux" or not is_alone or multiprocessing.parent_process() or _in_other_pool():
        return 1
    return max(min(torch.get_num_threads(), items // _ITEMS_PER_PROCESS), 1)


def _in_other_pool() -> bool:
    """`Dataset.map` starts its workers with the `multiprocess` package, and they have the cores already."""
    return "multiprocess" in sys.modules and sys.modules["multiprocess"].parent_process() is not None


def in_processes(function: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], size: int) -> list[Result]:
    """Apply the function to slices of the items in forked processes, which share the model without copying it."""
    with ProcessPoolExecutor(size, multiprocessing.get_context("fork"), _inherit, (function, items)) as pool:
        return [result for part in pool.map(_run_slice, range(0, len(items), _ITEMS_PER_TASK)) for result in part]


def _inherit(function: Callable, items: Sequence) -> None:
    global _inherited
    _inherited = function, items
    torch.set_num_threads(1)


def _run_slice(first: int) -> list:
    function, items = _inherited
    return function(items[first : first + _ITEMS_PER_TASK])


@cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    """Each process has its own, since threads do not survive a fork."""
    threads = torch.get_num_threads()
    pool, all_started = ThreadPoolExecutor(size, _THREAD_NAME), threading.Barrier(size)

    def go_single(_: int) -> None:
        torch.get_num_threads()  # a thread's first call applies the default, which must not undo the next line
        torch.set_num_threads(1)
        all_started.wait()

    list(pool.map(go_single, range(size)))
    torch.set_num_threads(threads)  # the calls above also changed the default for threads yet to start
    return pool

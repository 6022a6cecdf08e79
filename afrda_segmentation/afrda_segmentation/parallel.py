"""Frames side by side. Codecs, OpenCV and ONNX Runtime release the GIL, so threads will do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

MAX_THREADS = 4
Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)), MAX_THREADS)


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """As Executor.map, but in constant memory: that takes all the items first."""
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

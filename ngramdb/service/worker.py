"""A process that runs an object's slow methods, one at a time, behind a bounded queue.

A thread would not do: while it ran Python, the event loop would wait for the interpreter's lock after each
system call. Nor could a thread be stopped when its time is up.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from ngramdb.errors import NgramdbError
from ngramdb.service.failures import Refusal, fault

MAX_WAITING = 16
MAX_SECONDS = 30.0

_target: object = None  # in the worker's process, the object whose methods are called


class Worker:
    def __init__(self, make: Callable[[], object], seconds: float = MAX_SECONDS) -> None:
        """`make` runs in the process, which starts at the first call. Calls go to the object it returns."""
        self._make, self._seconds = make, seconds
        self._running: tuple[ProcessPoolExecutor, Future[int]] | None = None
        self._turn = asyncio.Lock()  # a call waits here, so that its time limit starts with its work
        self._waiting = 0
        self._closed = False

    async def call(self, method: str, /, **options: Any) -> Any:
        if self._waiting >= MAX_WAITING:
            raise Refusal(429, f"{MAX_WAITING} slow requests are waiting already; try again in a moment")
        self._waiting += 1
        try:
            async with self._turn, asyncio.timeout(self._seconds):
                try:
                    return await asyncio.wrap_future(self.submit(method, **options))
                except asyncio.CancelledError:  # its time is up, or its caller has gone
                    self._kill()
                    raise
        except TimeoutError:
            raise Refusal(422, f"that took over {self._seconds:g} seconds; ask for less at a time") from None
        except BrokenProcessPool:
            raise Refusal(503, "the process doing this work was stopped; try again") from None
        finally:
            self._waiting -= 1

    def submit(self, method: str, /, **options: Any) -> Future[Any]:
        """A call with no limit on the queue or on its time."""
        if self._closed:
            raise Refusal(503, "the service is stopping; try again once it is back")
        if self._running:
            with suppress(BrokenProcessPool):  # the process has died, so another is started
                return self._running[0].submit(_call, self._make, method, options)
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _set_up)
        self._running = pool, pool.submit(os.getpid)
        return pool.submit(_call, self._make, method, options)

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _kill(self) -> None:
        if self._running:
            (pool, pid), self._running = self._running, None
            pid.add_done_callback(_kill_child)
            pool.shutdown(wait=False)


def exit_with_parent() -> None:
    """End this process as soon as its parent ends, even if the parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _kill_child(pid: Future[int]) -> None:
    """Python has `ProcessPoolExecutor.kill_workers` only from 3.14."""
    for child in multiprocessing.active_children():
        if not pid.exception() and child.pid == pid.result():
            child.kill()


def _set_up() -> None:
    # These reach a whole process group. The service ends this process once its requests are answered.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    exit_with_parent()
    os.nice(5)  # predictions come first


def _call(make: Callable[[], object], method: str, options: dict[str, Any]) -> Any:
    global _target
    try:
        _target = _target or make()
        return getattr(_target, method)(**options)
    except (NgramdbError, Refusal):
        raise
    except Exception as error:
        raise fault(error) from None

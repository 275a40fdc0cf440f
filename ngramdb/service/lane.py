"""A process that runs a store's slow methods, one at a time, behind a bounded queue.

A thread would not do: while it ran Python, the event loop would wait for the interpreter's lock after each
system call. Nor could a thread be stopped when its time is up.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from ngramdb.errors import NgramdbError
from ngramdb.service.failures import Refusal, fault

MAX_WAITING = 16
MAX_SECONDS = 30.0


class Lane:
    def __init__(self, make: Callable[[], object]) -> None:
        """`make` runs in the process, which starts at the first call. Calls go to the object it returns."""
        self._make = make
        self._thread = ThreadPoolExecutor(1)
        self._running: tuple[BaseProcess, Connection] | None = None
        self._starting = threading.Lock()
        self._closed = False
        self._waiting = 0

    async def ask(self, method: str, /, **options: Any) -> Any:
        if self._waiting >= MAX_WAITING:
            raise Refusal(429, f"{MAX_WAITING} slow requests are waiting already; try again in a moment")
        self._waiting += 1
        try:
            return await asyncio.wrap_future(
                self._thread.submit(partial(self.call, method, options, MAX_SECONDS))
            )
        finally:
            self._waiting -= 1

    def call(self, method: str, options: dict[str, Any], seconds: float | None = None) -> Any:
        """Blocks. For one thread at a time."""
        try:
            pipe = self._pipe()
            pipe.send((method, options))
            if not pipe.poll(seconds):
                self._stop()
                raise Refusal(422, f"that took more than {seconds:g} seconds; ask for less at a time")
            result = pipe.recv()
        except (EOFError, OSError):
            self._stop()
            raise Refusal(503, "the process doing this work was stopped; try again") from None
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        self._closed = True
        self._stop()
        self._thread.shutdown(wait=False)

    def _pipe(self) -> Connection:
        with self._starting:
            if self._closed:
                raise EOFError
            if not (self._running and self._running[0].is_alive()):
                context = multiprocessing.get_context("spawn")
                ours, theirs = context.Pipe()
                with theirs:
                    process = context.Process(target=_work, args=(self._make, theirs))
                    process.start()
                self._running = process, ours
            return self._running[1]

    def _stop(self) -> None:
        with self._starting:
            if self._running:
                self._running[0].kill()
                self._running[0].join()
            self._running = None


def _work(make: Callable[[], object], pipe: Connection) -> None:
    # These reach a whole process group. The service ends this process once its requests are answered.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(5)  # predictions come first
    target = None
    while True:
        try:
            method, options = pipe.recv()
        except EOFError:
            os._exit(0)
        try:
            target = target or make()
            result = getattr(target, method)(**options)
        except NgramdbError as error:
            result = error
        except Exception as error:
            result = fault(error)
        pipe.send(result)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)

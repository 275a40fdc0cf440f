"""A Dask cluster as an executor. Dask places the tasks, and runs a lost worker's again elsewhere."""

import logging
import os
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.versions import VersionMismatchWarning

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.jobs import urls
from ngramdb.jobs.cluster import versions
from ngramdb.progress import Progress

#: Seconds to wait for an answer, for a first worker, and for another once the last is lost.
ANSWER_WAIT = 5
FIRST_WORKER_WAIT = 10
NEXT_WORKER_WAIT = 120


class _Call:
    """A task, pickled early so that Dask neither looks for keys in its arguments nor logs them."""

    def __init__(self, work: Callable[..., Any], *arguments: Any) -> None:
        self._versions, self._pickled = versions.here(), pickle.dumps((work, arguments))

    def __call__(self) -> Any:
        try:
            versions.check("a worker", versions.here(), self._versions)  # it may have joined late
            work, arguments = pickle.loads(self._pickled)
            return work(*arguments)
        except NgramdbError as error:  # a fault in the input, which is the client's to report
            return error
        except OSError as error:
            return NgramdbError(f"a worker failed ({error.strerror}); check its free space and permissions")
        except MemoryError:
            return NgramdbError("a worker ran out of memory; give the workers more, or fewer threads")


def _run(call: _Call) -> Any:
    return call()


class Dask(Executor):
    """Dask's own executor submits every task at once, and waits for ever when no worker is left."""

    def __init__(self, client: Any, label: str, progress: Progress) -> None:
        self._client, self.label, self._progress = client, label, progress

    def map(self, fn: Callable[..., Any], *iterables: Iterable[Any], **_: Any) -> Iterator[Any]:
        """Only a few tasks run ahead of the caller, so that outcomes do not pile up on the workers."""
        calls = (_Call(fn, *arguments) for arguments in zip(*iterables, strict=True))
        name = f"ngramdb-{os.urandom(8).hex()}"
        futures = (
            self._client.submit(_run, call, key=(name, number), priority=-number)
            for number, call in enumerate(calls)
        )
        pending: deque[Any] = deque()
        with self._translate_errors():
            while True:
                pending += islice(futures, max(0, 4 * max(1, self._threads()) - len(pending)))
                if not pending:
                    return
                yield self._outcome(pending.popleft())  # dropping a future frees or cancels its task

    def everywhere(self, work: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Run a quick check on every worker."""
        with self._translate_errors():
            outcomes = self._client.run(
                _run, _Call(work, *arguments), on_error="return", callback_timeout=6 * ANSWER_WAIT
            )
        for address, outcome in outcomes.items():
            if isinstance(outcome, Exception) and not isinstance(outcome, OSError):  # that one was just lost
                raise NgramdbError(f"on the worker {address}: {outcome}")
        return [outcome for outcome in outcomes.values() if not isinstance(outcome, OSError)]

    def ready(self, workers: int, seconds: float) -> list[tuple[int, int]]:
        """Wait for workers and check their versions. Returns each one's memory limit and threads."""
        with self._translate_errors():
            self._wait_for(workers, seconds)
            found = self._client.get_versions(packages=versions.PACKAGES)
            versions.check("the scheduler", found["scheduler"]["packages"], versions.here())
            for address, each in found["workers"].items():
                versions.check(f"the worker {address}", each["packages"], versions.here())
            details = self._client.scheduler_info(n_workers=-1)["workers"]
        return [(each["memory_limit"] or 0, each["nthreads"]) for each in details.values()]

    def worker_addresses(self) -> list[str]:
        with self._translate_errors():
            return list(self._client.nthreads())

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _wait_for(self, workers: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        if len(self._client.nthreads()) < workers:
            self._progress("wait for workers", 0, 1)
        while len(self._client.nthreads()) < workers:
            if time.monotonic() > deadline:
                raise NgramdbError(
                    f"{self.label} has had no workers for {seconds:g} s; start some with: dask worker ADDRESS"
                )
            time.sleep(0.05)

    def _outcome(self, future: Any) -> Any:
        while True:
            with suppress(TimeoutError):
                future.exception(timeout=1)  # waits without fetching
                outcome = future.result(NEXT_WORKER_WAIT)  # its worker can still be lost before the fetch
                break
            self._wait_for(1, NEXT_WORKER_WAIT)
        if isinstance(outcome, NgramdbError):
            raise outcome
        return outcome

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise NgramdbError(
                "several workers died on the same task, most likely for lack of memory; "
                "give the workers more, or fewer threads"
            ) from None
        except (CancelledError, OSError, ClosedClientError):
            raise NgramdbError(f"lost touch with {self.label}; check it, and run this again") from None


@contextmanager
def quiet() -> Iterator[None]:
    """Dask logs a traceback for each failure that is reported here in one line."""
    logger = logging.getLogger("distributed")
    handlers, logger.handlers = logger.handlers, [logging.NullHandler()]
    try:
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            yield
    finally:
        logger.handlers = handlers


@contextmanager
def connected(address: str, progress: Progress, security: Any = None) -> Iterator[Dask]:
    label = f"the Dask scheduler at {urls.public(address if urls.is_url(address) else f'tcp://{address}')}"
    if "@" in address or "?" in address:
        raise UsageError(f"{label} takes no credentials in its address; set up TLS in Dask's configuration")
    with quiet():
        try:
            client: Any = Client(address, timeout=ANSWER_WAIT, security=security, set_as_default=False)
        except ValueError:
            raise UsageError(
                f"cluster cannot be {address!r}; give local, off, or an address such as tcp://scheduler:8786"
            ) from None
        except Exception as error:  # what answers may be no scheduler at all
            raise NgramdbError(
                f"cannot reach {label} ({type(error).__name__}); check the address, and that it is running"
            ) from None
        try:
            yield Dask(client, label, progress)
        finally:
            with suppress(OSError):
                client.close(ANSWER_WAIT)

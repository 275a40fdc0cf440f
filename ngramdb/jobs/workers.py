"""Where stages run: an executor, with its scratch space and its budget.

A stage's task reads from scratch space and writes to it under a fixed name, so any executor can run
it, and can run it again.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from ngramdb.jobs.budget import Budget
from ngramdb.jobs.scratch import Scratch
from ngramdb.progress import Progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Workers:
    executor: Executor
    scratch: Scratch
    budget: Budget
    progress: Progress

    def map(self, stage: str, work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """Each task's outcome, in the order of the tasks."""
        tasks = list(tasks)
        _release_memory()
        self.progress(stage, 0, len(tasks))
        for done, outcome in enumerate(self.executor.map(work, tasks), 1):
            self.progress(stage, done, len(tasks))
            yield outcome
        _release_memory()


def _release_memory() -> None:
    """Arrow's allocator, and the system's, which NumPy uses, each keep freed memory from the other."""
    for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
        pool.release_unused()


@contextmanager
def threads(folder: Path, budget: Budget, progress: Progress | None) -> Iterator[Workers]:
    """Workers in this process. NumPy, Arrow and DuckDB release the GIL, so threads use every core."""
    executor = ThreadPoolExecutor(budget.threads, "ngramdb")
    try:
        yield Workers(executor, Scratch(folder), budget, progress or (lambda *_: None))
    finally:  # After a failure, a task still running stops when it finds its scratch folder gone.
        executor.shutdown(wait=False, cancel_futures=True)

"""In: the `cluster` and `scratch` settings. Out: the workers of a job, checked before it starts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from ngramdb.config import Config
from ngramdb.errors import NgramdbError, needs_extra
from ngramdb.files import Files
from ngramdb.jobs import urls
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.cluster import shared
from ngramdb.jobs.cluster.shared import SharedScratch
from ngramdb.jobs.workers import Workers
from ngramdb.jobs.workspace import Workspace
from ngramdb.options import MIN_MEMORY
from ngramdb.permissions import Readers

#: Dask pauses a worker that uses more than this share of its memory limit.
_USABLE = 0.8
_PROCESS = 300 * 10**6
_THREAD = MIN_MEMORY - _PROCESS
_SMALLEST_PART = 500_000
_FILES_CHECKED = 32
_ENCRYPTED = ("tls://", "wss://")


class File(Protocol):
    """A file that the workers are to read."""

    @property
    def fs(self) -> Any: ...
    @property
    def path(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def label(self) -> str: ...


@dataclass(frozen=True)
class ClusterBudget(Budget):
    """The memory and threads of the tightest worker, and the threads of all."""

    all_threads: int

    def part_size(self, tokens: int, order: int) -> int:
        """Several parts for each thread, so that none stands idle for long while the last are counted."""
        return min(super().part_size(tokens, order), max(_SMALLEST_PART, tokens // (4 * self.all_threads)))


@dataclass(frozen=True)
class Cluster(Workers):
    everywhere: Callable[..., list[Any]]


@contextmanager
def workers_for(
    workspace: Workspace,
    files: Files,
    options: Mapping[str, Any],
    config: Config,
    readers: Readers,
    paths: Sequence[str] = (),
) -> Iterator[Workers]:
    """The workspace's own threads, unless a cluster is asked for.

    `readers` may see the job's text. `paths` are all that the workers will open, besides scratch space.
    """
    address = options.get("cluster") or config.settings.get("cluster", "off")
    url = None
    if "scratch" in options:
        url = urls.located(options["scratch"], Path.cwd())
    elif "scratch" in config.settings:
        url = urls.located(config.settings["scratch"], config.folder)
    own = workspace.workers

    with ExitStack() as stack:
        if address == "off":
            yield replace(own, scratch=stack.enter_context(shared.scratch(url, files.store))) if url else own
            return
        with needs_extra("cluster"):
            from ngramdb.jobs.cluster import executor, local

        # Entered first so as to be removed last, when no task is left to write into it.
        url = url or str(workspace.folder if address == "local" else files.store.parent)
        opened = [url, *paths]
        if address != "local":
            _check_encrypted([address], opened)
        scratch = stack.enter_context(
            shared.scratch(url, files.store, None if address == "local" else readers)
        )
        if address == "local":
            spare = own.budget.memory - _PROCESS
            count = max(1, min(own.budget.threads, spare // MIN_MEMORY))
            with needs_extra("cluster"):
                dask = stack.enter_context(local.started(count, workspace.folder, own.progress))
            dask.ready(count, executor.NEXT_WORKER_WAIT)
            budget = ClusterBudget(max(MIN_MEMORY, spare // count), 1, count)
        else:
            dask = stack.enter_context(executor.connected(address, own.progress))
            limits = dask.ready(1, executor.FIRST_WORKER_WAIT)
            _check_encrypted(dask.worker_addresses(), opened)
            budget = cluster_budget(limits, min(dask.everywhere(_machine_memory), default=0))
        workers = Cluster(dask, scratch, budget, own.progress, dask.everywhere)
        check_folder(workers, scratch, "--scratch")
        yield workers


def _check_encrypted(addresses: Sequence[str], paths: Sequence[str]) -> None:
    """Tasks carry their file systems, with any keys that those were given."""
    with_keys = next(filter(urls.carries_password, paths), None)
    if with_keys and not all(address.startswith(_ENCRYPTED) for address in addresses):
        raise NgramdbError(
            f"the keys or password for {urls.public(with_keys)} would reach the workers unencrypted; "
            "run the cluster on tls://, or take them out of the URL and fsspec's configuration, "
            "and give S3 keys to each machine in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )


def cluster_budget(limits: Sequence[tuple[int, int]], machine: int) -> ClusterBudget:
    """From each worker's memory limit, or 0 for none, and its threads."""
    usable = [(int((limit or machine) * _USABLE), threads) for limit, threads in limits]
    memory, threads = min(usable, key=lambda each: (each[0] - _PROCESS) / each[1])
    needed = _PROCESS + threads * _THREAD
    if memory < needed:
        raise NgramdbError(
            f"a worker has {memory / _USABLE / 1e6:.0f}MB for {threads} thread(s); "
            f"start it with --memory-limit {needed / _USABLE / 1e6:.0f}MB or more, or with fewer threads"
        )
    return ClusterBudget(memory, threads, sum(threads for _, threads in limits))


def _machine_memory() -> int:
    from distributed.system import MEMORY_LIMIT

    return int(MEMORY_LIMIT)


def check_folder(workers: Workers, folder: SharedScratch, option: str) -> None:
    """Fail now unless every worker can read what the client writes in a folder, and write there too."""
    if isinstance(workers, Cluster):
        folder.write("probe", b"probe")
        workers.everywhere(_use_folder, folder, option)
        folder.discard(["probe"])


def _use_folder(folder: SharedScratch, option: str) -> None:
    try:
        folder.write("probe", folder.read("probe"))
    except NgramdbError as error:
        cause = str(error).rpartition("; ")[0]
        raise NgramdbError(
            f"{cause}; give {option} a folder or an S3 URL that every worker can read and write, "
            "and for private text, run the workers under your own account"
        ) from None


def check_inputs(workers: Workers, files: Sequence[File]) -> None:
    """Fail now unless every worker sees a sample of the files as the client does."""
    if isinstance(workers, Cluster) and files:
        workers.everywhere(_open_inputs, files[:: -(-len(files) // _FILES_CHECKED)])


def _open_inputs(files: Sequence[File]) -> None:
    for file in files:
        try:
            with file.fs.open(file.path, "rb") as binary:
                if binary.seek(0, 2) == file.size:
                    continue
            cause = "its size there is not the client's"
        except OSError as error:
            cause = error.strerror or type(error).__name__
        raise NgramdbError(
            f"cannot read {file.label} ({cause}); "
            "put the text at a path that is the same on every machine, or at a URL"
        )

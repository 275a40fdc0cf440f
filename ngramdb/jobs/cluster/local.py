"""The cluster that `--cluster local` starts."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import dask
from distributed import LocalCluster, Security

from ngramdb.jobs.cluster.executor import Dask, connected, quiet
from ngramdb.progress import Progress

_LOOPBACK = "127.0.0.1"


@contextmanager
def started(workers: int, folder: Path, progress: Progress) -> Iterator[Dask]:
    """One-thread worker processes on loopback.

    Whoever can talk to a scheduler can run code, so this one asks for a key that is made for this run.
    The workers are plain programs: `multiprocessing` would run the caller's script again in each.
    """
    security: Any = Security.temporary()
    key = folder / "cluster.pem"
    key.write_text(security.tls_worker_key + security.tls_worker_cert)
    settings = {"distributed.scheduler.http.routes": [], "temporary-directory": str(folder)}
    with ExitStack() as stack:
        stack.enter_context(quiet())
        with dask.config.set(settings):
            scheduler = LocalCluster(
                n_workers=0, host=_LOOPBACK, dashboard_address=None, security=security,
                scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            )  # fmt: skip
        stack.enter_context(scheduler)
        command = [
            sys.executable, "-P", "-m", "distributed.cli.dask_worker", scheduler.scheduler_address,
            "--host", _LOOPBACK, "--protocol", "tls", "--dashboard-address", f"{_LOOPBACK}:0",
            "--tls-ca-file", str(key), "--tls-cert", str(key), "--tls-key", str(key),
            "--nthreads", "1", "--no-nanny", "--memory-limit", "0", "--death-timeout", "60",
            "--local-directory", str(folder), "--no-dashboard",
        ]  # fmt: skip
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
            "OMP_NUM_THREADS": "1",
        }
        for _ in range(workers):
            process = subprocess.Popen(
                command, env=environment, start_new_session=True,
                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            )  # fmt: skip
            stack.enter_context(process)
            stack.callback(process.kill)
        yield stack.enter_context(connected(scheduler.scheduler_address, progress, security))

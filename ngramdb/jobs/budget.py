"""How much memory and how many threads a job may use."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ngramdb.database.connection import connect
from ngramdb.options import MIN_MEMORY, parse_size

_MB = 10**6


@dataclass(frozen=True)
class Budget:
    memory: int
    threads: int

    @classmethod
    def of(cls, memory: str | int | None) -> "Budget":
        machine, cores = _machine()
        if hasattr(os, "sched_getaffinity"):
            cores = min(cores, len(os.sched_getaffinity(0)))
        size = parse_size(memory) if memory else max(MIN_MEMORY, machine * 3 // 4)
        return cls(size, max(1, min(cores, (size - 300 * _MB) // (300 * _MB))))

    def part_size(self, tokens: int, order: int) -> int:
        """Tokens in a part: few, to stay in the CPU's cache, but more where the parts would be many."""
        most = (self.memory - 300 * _MB) // self.threads // (150 + 15 * order)
        return min(most, max(500_000, tokens // 250))

    @property
    def duckdb_memory(self) -> int:
        """The most that DuckDB may use while no stage is running."""
        return self.memory - 200 * _MB

    def duckdb(self, folder: Path) -> dict[str, Any]:
        """DuckDB's settings. It only streams rows here, and gains nothing from more than a small buffer."""
        limit = min(self.duckdb_memory // 2, 100 * _MB * (1 + self.threads))
        return {"memory_limit": f"{limit}B", "threads": self.threads, "temp_directory": folder / "spill"}


@cache
def _machine() -> tuple[int, int]:
    """Its memory and its cores, by DuckDB's defaults, which already follow a container's limits."""
    with connect() as connection:
        query = "SELECT parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
        memory, cores = connection.exec_driver_sql(query).one()
    return memory, cores

"""Prometheus metrics. Labels come from fixed sets, never from what a caller sent."""

import os
from collections.abc import Collection
from functools import cache

import prometheus_client as prometheus
from prometheus_client.multiprocess import MultiProcessCollector

from ngramdb.service.settings import METRICS_FOLDER

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self) -> None:
        self.routes: Collection[str] = ()
        self._registry = registry = prometheus.CollectorRegistry()
        requests = prometheus.Counter(
            "ngramdb_requests", "Requests answered.", ("route", "status"), registry=registry
        )
        seconds = prometheus.Histogram(
            "ngramdb_request_seconds", "Time to answer.", ("route",), registry=registry, buckets=_BUCKETS
        )
        self._series = cache(lambda route, status: (requests.labels(route, status), seconds.labels(route)))
        if METRICS_FOLDER in os.environ:
            self._registry = prometheus.CollectorRegistry()
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        else:
            prometheus.ProcessCollector(registry=registry)

    def record(self, path: str, status: int, seconds: float) -> None:
        counter, histogram = self._series(path if path in self.routes else "other", status)
        counter.inc()
        histogram.observe(seconds)

    def text(self) -> bytes:
        return prometheus.generate_latest(self._registry)

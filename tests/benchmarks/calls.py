"""A script for any release's Python: the median time of a method over the texts on stdin."""

import json
import statistics
import sys
import time

import ngramdb

if __name__ == "__main__":
    call, times = getattr(ngramdb.open(sys.argv[1]), sys.argv[2]), []
    for text in json.load(sys.stdin):
        began = time.perf_counter()
        call(text, 3)
        times.append(time.perf_counter() - began)
    print(statistics.median(times))

"""What the benchmarks share: data, a clock, a memory gauge and a table printer."""

import gzip
import os
import threading
import time
from itertools import islice
from pathlib import Path

import psutil


def data_path(name):
    if "SKMVCA_DATA" not in os.environ:
        raise SystemExit("Set SKMVCA_DATA to the folder of benchmark data.")
    return Path(os.environ["SKMVCA_DATA"]) / name


def large_smiles(name, n):
    """The first `n` SMILES of "moses-1m" or "chembl-60k"."""
    with gzip.open(data_path(f"large/{name}.smi.gz"), "rt") as lines:
        return [line.split()[0] for line in islice(lines, n)]


def seconds(work, repeats=1):
    """The shortest wall time of `work()`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def seconds_and_gigabytes(work):
    """The wall time of `work()`, and how far it raised the resident memory."""
    process = psutil.Process()
    readings = [process.memory_info().rss]
    done = threading.Event()

    def watch():
        while not done.wait(0.01):
            readings.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        elapsed = seconds(work)
    finally:
        done.set()
        watcher.join()
    return elapsed, (max(readings) - readings[0]) / 1e9


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells):
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)

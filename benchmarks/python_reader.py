"""Times look-ups in plain Python, beside pybloom_live and a pandas.Index of the exact keys.

python benchmarks/python_reader.py [KEYS] [ROUNDS]
"""

import io
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from typing import Any, Callable

import numpy as np
import pandas as pd
import pybloom_live

import bloomfold

LAUNCHER = Path(__file__).resolve().parents[1] / "bloomfold"
KEYS = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
ROUNDS = int(sys.argv[2]) if len(sys.argv) > 2 else 3

# A call for each key is timed on this many, which keeps a round short.
SINGLE_KEYS = 300_000


def build(keys: pd.Series, path: Path) -> bloomfold.LocalFilter:
    """Has the command build a filter of the keys at 1%, and maps it."""
    table = path.with_suffix(".parquet")
    keys.to_frame("key").to_parquet(table)
    subprocess.run([LAUNCHER, "build", table, "--column", "key", "-o", path], check=True)
    return bloomfold.read_filter(path)


def exact_index(keys: pd.Series) -> tuple[pd.Index, int]:
    """Returns an index with its hash table built, and the bytes that both take."""
    tracemalloc.start()
    index = pd.Index(keys)
    index.get_indexer(keys[:1])
    size = keys.nbytes + tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return index, size


def race(title: str, everything: pd.Series, folder: str) -> None:
    """Asks each contender for as many keys as it holds, half of them absent, in random order."""
    keys = everything[:KEYS]
    asked = everything.sample(KEYS, random_state=1)
    single = asked[:SINGLE_KEYS].tolist()
    ours = build(keys, Path(folder, "keys.bloom"))
    index, index_bytes = exact_index(keys)
    peer = pybloom_live.BloomFilter(KEYS, 0.01)
    for key in keys:
        peer.add(key, skip_check=True)
    stored = io.BytesIO()
    peer.tofile(stored)

    jobs: list[tuple[str, Callable[[], Any], int]] = [
        ("`might_contain`", lambda: ours.might_contain(asked), ours.size_in_bytes),
        ("`Index.get_indexer`", lambda: index.get_indexer(asked) >= 0, index_bytes),
        ("`in`, one key a call", lambda: [key in ours for key in single], ours.size_in_bytes),
        ("`in` of pybloom_live", lambda: [key in peer for key in single], stored.tell()),
    ]
    present = asked.index.to_numpy() < KEYS
    times: dict[str, list[float]] = {name: [] for name, _, _ in jobs}
    for _ in range(ROUNDS + 1):
        for name, job, _ in jobs:
            start = time.perf_counter()
            found = job()
            times[name].append((time.perf_counter() - start) / len(found) * 1e9)
            if (present[: len(found)] & ~np.asarray(found)).any():
                raise SystemExit(f"{name} lost a key")
    first = statistics.median(times[jobs[0][0]][1:])
    for name, _, size in jobs:
        nanos = times[name][1:]
        median = statistics.median(nanos)
        spread = f"{median:.0f} ({min(nanos):.0f} to {max(nanos):.0f})"
        print(f"| {title} | {name} | {spread} | {median / first:.2f}x | {size / 1e6:.0f} |")


with tempfile.TemporaryDirectory() as scratch:
    numbers = pd.Series(np.random.default_rng(1).integers(-(2**63), 2**63 - 1, 2 * KEYS))
    print("| Keys | Contender | ns a key | Ratio | Memory, MB |\n|---|---|---|---|---|")
    race("integers", numbers, scratch)
    race("URLs", "https://example.org/pages/" + numbers.astype(str), scratch)

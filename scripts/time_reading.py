#!/usr/bin/env python3
"""Times `sprocket info` beside scipy.io.mmread on one large Matrix Market file. Needs SciPy 1.12 or later.

The command's times cover its whole process, with the figures that it computes. SciPy's cover only the call to mmread.
Peak memory is the whole process's for both.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# Scattered entries in no order, with values of 16 or 17 digits. A process of its own writes them, because a child's
# peak memory starts from its parent's.
MMWRITE = """
import sys, numpy, scipy.io, scipy.sparse
order, entries = map(int, sys.argv[2:])
random = numpy.random.default_rng(0)
places = tuple(random.integers(order, size=(2, entries), dtype=numpy.int32))
a = scipy.sparse.coo_matrix((random.normal(size=entries), places), shape=(order, order))
scipy.io.mmwrite(sys.argv[1], a, symmetry="general")
"""

MMREAD = """
import json, sys, time, numpy, scipy.io
wall, cpu = time.perf_counter(), time.process_time()
a = scipy.io.mmread(sys.argv[1])
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
print(json.dumps({"wall": wall, "cpu": cpu, "abs_sum": numpy.abs(a.data, out=a.data).sum()}))
"""


class Run(NamedTuple):
    wall: float
    cpu: float
    peak_bytes: int
    abs_sum: float


def measure(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{command[0]} failed")
        printed = json.loads(process.communicate()[0])
    cpu = usage.ru_utime + usage.ru_stime
    return Run(printed.get("wall", wall), printed.get("cpu", cpu), usage.ru_maxrss * 1024, printed["abs_sum"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprocket", help="the command to time")
    parser.add_argument("--entries", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    order = options.entries // 20
    csr_bytes = 4 * (order + 1) + 12 * options.entries

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scattered.mtx")
        subprocess.run([sys.executable, "-c", MMWRITE, path, str(order), str(options.entries)], check=True)
        print(f"{options.entries:,} entries, {path.stat().st_size / 1e6:.0f} MB, {len(os.sched_getaffinity(0))} cores")
        readers = {
            "sprocket info": [options.sprocket, "info", "--json", str(path)],
            "scipy.io.mmread": [sys.executable, "-c", MMREAD, str(path)],
        }
        rounds = [[measure(command) for command in readers.values()] for _ in range(options.runs)]

    if not all(math.isclose(ours.abs_sum, theirs.abs_sum, rel_tol=1e-10) for ours, theirs in rounds):
        sys.exit("the two readers found different values")
    for name, costs in zip(readers, zip(*rounds, strict=True), strict=True):
        wall, cpu, peak = min(c.wall for c in costs), min(c.cpu for c in costs), max(c.peak_bytes for c in costs)
        print(
            f"{name:16} wall {wall:.2f} s   CPU {cpu:.2f} s   peak {peak / 1e6:.0f} MB = {peak / csr_bytes:.2f} x CSR"
        )


if __name__ == "__main__":
    main()

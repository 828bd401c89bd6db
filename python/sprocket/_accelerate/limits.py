"""The fewest entries from which Sprocket beats each library's own code, as benchmarks/accelerated.py finds them."""

import os
from math import inf

from .patching import require, settings

MANY_THREADS = 4

# On the CPU, there is a figure for few threads and one for many.
SCIPY = {
    "from dense": (10_000, 10_000),
    "assemble": (1_000_000, 100_000),
    "transpose": (2_000_000, 1_000_000),
    "tocoo": (inf, 100_000),
    "toarray": (inf, 100_000),
    "sort_indices": (100_000, 10_000),
    "sum_duplicates": (100_000, 100_000),
    "eliminate_zeros": (inf, inf),
    "eliminate_zeros of COO": (1_000_000, 100_000),
}
TORCH_ON_CPU = {
    "from dense": (100_000, 10_000),
    "dense to blocks": (10_000, 10_000),
    "assemble": (10_000, 10_000),
    "transpose": (10_000, 10_000),
    "to dense": (100_000, 10_000),
}
TORCH_ON_GPU = {"from dense": 10_000_000, "dense to blocks": inf, "assemble": 100_000, "transpose": 0, "to dense": 0}
CUPY = {
    "from dense": 0,
    "assemble": 0,
    "transpose": 0,
    "tocoo": inf,
    "toarray": 0,
    "sort_indices": 0,
    "sum_duplicates": 0,
    "eliminate_zeros": 0,
    "eliminate_zeros of COO": 10_000_000,
}


def openmp_threads() -> int:
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return int(setting) if setting.isdecimal() else len(os.sched_getaffinity(0))


def require_gain(entries: int, least: float, reason: str = "it is too small to gain") -> None:
    if settings.min_entries is None:
        require(entries >= least, reason if least < inf else "it would be slower")
    else:
        require(entries >= settings.min_entries, "it has fewer than min_entries")

"""An ordinary CuPy script. Prints a digest of each result or, with --time, the milliseconds of four conversions."""

import hashlib
import statistics
import sys
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
from cupyx.scipy import sparse


def shuffled_matrix(rows: int, per_row: int, dtype: Any) -> Any:
    """Rows of distinct columns in no order. Half of the stored values are zero, and a few are special."""
    generator = np.random.default_rng(1)
    band = rows // per_row
    bands = generator.permuted(np.tile(np.arange(per_row, dtype=np.int32), (rows, 1)), axis=1)
    columns = (bands * band + generator.integers(0, band, bands.shape, np.int32)).ravel()
    values = np.maximum(generator.random(bands.size, np.float32) - 0.5, 0).astype(dtype)
    values[::3] *= -1
    values[:7] = [np.nan, np.inf, -np.inf, -0.0, 1e-42, -1e-38, 1e-30]
    offsets = np.arange(rows + 1, dtype=np.int32) * per_row
    return sparse.csr_matrix(tuple(cupy.asarray(array) for array in (values, columns, offsets)), shape=(rows, rows))


def compressible(a: Any) -> Any:
    """A copy without negative real values, which cuSPARSE's own eliminate_zeros loses (see cupy_negatives.py)."""
    copy = a.copy()
    if copy.dtype.kind != "c":
        copy.data = cupy.abs(copy.data)
    return copy


def show(name: str, *arrays: Any) -> None:
    print(name, hashlib.sha256(b"".join(array.get().tobytes() for array in arrays)).hexdigest())


def show_results(a: Any) -> None:
    a.sort_indices()
    csc, coo, compressed = a.tocsc(), a.tocoo(), compressible(a)
    compressed.eliminate_zeros()
    backwards = sparse.coo_matrix((coo.data[::-1].copy(), (coo.row[::-1].copy(), coo.col[::-1].copy())), a.shape)
    for name, b in {"sort_indices": a, "tocsc": csc, "eliminate_zeros": compressed, "tocsr": backwards.tocsr()}.items():
        show(f"{name} {a.dtype}", b.data, b.indices, b.indptr)
    show(f"tocoo {a.dtype}", coo.data, coo.row, coo.col)
    show(f"toarray {a.dtype}", a.toarray(), csc.toarray())


def milliseconds(a: Any, operation: Callable[[Any], Any]) -> float:
    """The median of 9 runs after 2 warm-ups, each on a fresh copy."""
    times = []
    for _ in range(11):
        copy, start, stop = a.copy(), cupy.cuda.Event(), cupy.cuda.Event()
        cupy.cuda.Device().synchronize()
        start.record()
        operation(copy)
        stop.record()
        stop.synchronize()
        times.append(float(cupy.cuda.get_elapsed_time(start, stop)))
    return statistics.median(times[2:])


def show_times(a: Any) -> None:
    print(f"sort_indices {milliseconds(a, lambda b: b.sort_indices()):.3f}")
    a.sort_indices()
    print(f"tocsc {milliseconds(a, lambda b: b.tocsc()):.3f}")
    print(f"tocoo {milliseconds(a, lambda b: b.tocoo()):.3f}")
    print(f"eliminate_zeros {milliseconds(compressible(a), lambda b: b.eliminate_zeros()):.3f}")


if sys.argv[1:] == ["--time"]:
    show_times(shuffled_matrix(2**22, 16, cupy.float32))
else:
    for value_type in (cupy.float32, cupy.complex128):
        show_results(shuffled_matrix(2048, 32, value_type))

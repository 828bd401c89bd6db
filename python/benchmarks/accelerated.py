"""Times the methods that sprocket.accelerate() patches, served and passed on. This is how its size limits are set."""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy

import sprocket

NEVER = 2**62
# A name, what makes a fresh input, and the call.
Case = tuple[str, Callable[[], Any], Callable[[Any], Any]]


def inputs(entries: int) -> tuple[tuple[int, int], Any, Any, Any, Any]:
    """Shuffled entries, 16 a row and a tenth of them zero, and as many dense elements, a tenth of them not."""
    rng = numpy.random.default_rng(0)
    rows, columns = rng.integers(0, entries // 16, (2, entries), "int32")
    values = rng.integers(0, 10, entries).astype("float32")
    side = int(entries**0.5) // 4 * 4
    dense = (values[: side * side] == 0).astype("float32").reshape(side, side)
    return (entries // 16, entries // 16), rows, columns, values, dense


def matrix_cases(sparse: Any, to_device: Callable[[Any], Any], entries: int) -> Iterator[Case]:
    shape, *arrays = inputs(entries)
    rows, columns, values, dense = map(to_device, arrays)
    coo = sparse.coo_matrix((values, (rows, columns)), shape)
    csr, small = sprocket.convert(coo, "csr"), sprocket.convert(dense, "csr")

    def unsorted() -> Any:
        return sparse.csr_matrix((csr.data.copy(), columns[: csr.nnz].copy(), csr.indptr.copy()), shape)

    yield "csr_matrix(dense)", lambda: dense, sparse.csr_matrix
    yield "coo.tocsr", lambda: coo, lambda a: a.tocsr()
    yield "coo.sum_duplicates", coo.copy, lambda a: a.sum_duplicates()
    yield "coo.eliminate_zeros", coo.copy, lambda a: a.eliminate_zeros()
    yield "csr.tocsc", lambda: csr, lambda a: a.tocsc()
    yield "csr.tocoo", lambda: csr, lambda a: a.tocoo()
    yield "csr.toarray", lambda: small, lambda a: a.toarray()
    yield "csr.sort_indices", unsorted, lambda a: a.sort_indices()
    yield "csr.sum_duplicates", unsorted, lambda a: a.sum_duplicates()
    yield "csr.eliminate_zeros", csr.copy, lambda a: a.eliminate_zeros()


def tensor_cases(torch: Any, device: str, entries: int) -> Iterator[Case]:
    shape, *arrays = inputs(entries)
    rows, columns, values, dense = (torch.from_numpy(array).to(device) for array in arrays)
    coo = torch.sparse_coo_tensor(torch.stack([rows, columns]), values, shape)
    csr, small = sprocket.convert(coo, "csr"), sprocket.convert(dense, "csr")
    yield "dense.to_sparse", lambda: dense, lambda a: a.to_sparse()
    yield "dense.to_sparse_csr", lambda: dense, lambda a: a.to_sparse_csr()
    yield "dense.to_sparse_bsr", lambda: dense, lambda a: a.to_sparse_bsr((4, 4))
    yield "coo.coalesce", lambda: coo, lambda a: a.coalesce()
    yield "coo.to_sparse_csr", lambda: coo, lambda a: a.to_sparse_csr()
    yield "csr.to_sparse_csc", lambda: csr, lambda a: a.to_sparse_csc()
    yield "csr.to_dense", lambda: small, lambda a: a.to_dense()


def cases_of(library: str, entries: int) -> tuple[Iterator[Case], Callable[[], None]]:
    """Also gives what waits for the device."""
    if library == "scipy":
        from scipy import sparse

        return matrix_cases(sparse, numpy.asarray, entries), lambda: None
    if library == "cupy":
        import cupy
        import cupyx.scipy.sparse

        return matrix_cases(cupyx.scipy.sparse, cupy.asarray, entries), cupy.cuda.runtime.deviceSynchronize
    import torch

    if library == "torch":
        return tensor_cases(torch, "cpu", entries), lambda: None
    return tensor_cases(torch, "cuda", entries), torch.cuda.synchronize


def milliseconds(case: Case, wait: Callable[[], None], min_entries: int) -> float:
    _, make, call = case
    sprocket.accelerate(min_entries=min_entries)
    times: list[float] = []
    while len(times) < 2 or (len(times) < 10 and sum(times[1:]) < 0.1):
        given = make()
        wait()
        start = time.perf_counter()
        call(given)
        wait()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["scipy", "torch", "cupy", "torch-gpu"])
    parser.add_argument("--entries", type=int, nargs="+", default=[10**4, 10**5, 10**6, 10**7])
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    print(f"{'':24}{'entries':>10}{'own, ms':>10}{'served':>10}{'gain':>8}")
    for entries in options.entries:
        cases, wait = cases_of(options.library, entries)
        for case in cases:
            own, served = (milliseconds(case, wait, least) for least in (NEVER, 0))
            print(f"{case[0]:24}{entries:10}{own:10.3f}{served:10.3f}{own / served:8.2f}", flush=True)


if __name__ == "__main__":
    main()

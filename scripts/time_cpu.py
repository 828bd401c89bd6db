#!/usr/bin/env python3
"""Times a context for the CPU beside SciPy and SuiteSparse:GraphBLAS, and checks every output against SciPy's.

Each side's time includes allocating its result, and Sprocket's includes planning. A time is
the least of the repetitions. With one thread it is CPU time, which other programs disturb less, else wall time.
"""

import argparse
import ctypes
import ctypes.util
import os
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from ctypes import byref, c_double, c_float, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np  # type: ignore[import-not-found,unused-ignore]
from scipy import sparse  # type: ignore[import-not-found,import-untyped,unused-ignore]

DENSE, CSR, CSC, COO, BSR = range(1, 6)
NONZERO, LARGEST, LARGEST_PER_ROW = 1, 3, 4
SORT, SUM = 1, 2
WELL_FORMED, CANONICAL = 1, 3
FLOAT32, CPU, BLOCK = 3, 2, 3


def fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [("struct_size", c_size_t), *((name, kind) for kind, names in groups for name in names.split())]


class Matrix(ctypes.Structure):
    _fields_ = fields(
        (c_int32, "format value_type offset_type index_type base order"),
        (c_int64, "rows columns entries leading_dimension"),
        (c_int32, "block_height block_width"),
        (c_int64, "slice_height"),
        (c_void_p, "offsets row_indices column_indices values"),
        (c_int32, "known reserved"),
    )


class Rule(ctypes.Structure):
    _fields_ = fields(
        (c_int32, "assembly keep operation refreshable"),
        (c_double, "threshold"),
        (c_int64, "count group lowest_diagonal highest_diagonal"),
        (c_void_p, "mask"),
    )


class Options(ctypes.Structure):
    _fields_ = fields((c_int32, "device_type device"), (c_int64, "threads"))


def described(kind: int, shape: tuple[int, ...], entries: int = 0, **arrays: Any) -> Matrix:
    pointers = {name: array.ctypes.data for name, array in arrays.items()}
    sides = {"block_height": BLOCK, "block_width": BLOCK} if kind == BSR else {}
    size = {"rows": shape[0], "columns": shape[1], "entries": entries}
    return Matrix(ctypes.sizeof(Matrix), kind, FLOAT32, **size, **sides, **pointers)


def view(a: Any, states_form: bool = False) -> Matrix:
    if isinstance(a, np.ndarray):
        return described(DENSE, a.shape, values=a)
    if a.format == "coo":
        matrix = described(COO, a.shape, a.nnz, row_indices=a.row, column_indices=a.col, values=a.data)
    else:
        matrix = described(CSR, a.shape, a.nnz, offsets=a.indptr, column_indices=a.indices, values=a.data)
    if states_form:
        matrix.known = CANONICAL if a.has_canonical_format else WELL_FORMED
    return matrix


class Sprocket:
    def __init__(self, path: str, threads: int, states_form: bool) -> None:
        self.library, self.context, self.states_form = ctypes.CDLL(path), c_void_p(), states_form
        self.library.sprocket_last_error.restype = ctypes.c_char_p
        self.call("context_create_with", byref(Options(ctypes.sizeof(Options), CPU, 0, threads)), byref(self.context))

    def call(self, name: str, *arguments: Any) -> None:
        if getattr(self.library, "sprocket_" + name)(*arguments) != 0:
            raise RuntimeError(self.library.sprocket_last_error().decode())

    def convert(self, a: Any, kind: int = CSR, **rule: int) -> list[Any]:
        plan, count, how = c_void_p(), c_int64(), Rule(ctypes.sizeof(Rule), **rule)
        source = view(a, self.states_form)
        self.call("plan_create", self.context, byref(source), byref(how), byref(described(kind, a.shape)), byref(plan))
        self.call("count", plan, byref(count))
        side = BLOCK if kind == BSR else 1
        arrays: dict[str, Any] = {"values": np.empty(count.value * side**2, np.float32)}
        if kind != DENSE:
            arrays["row_indices" if kind == CSC else "column_indices"] = np.empty(count.value, np.int32)
            arrays["offsets"] = np.empty(a.shape[kind == CSC] // side + 1, np.int32)
        self.call("fill", plan, byref(described(kind, a.shape, count.value, **arrays)))
        self.library.sprocket_plan_destroy(plan)
        return list(arrays.values())

    def multiply(self, a: Any, x: Any) -> Any:
        y = np.empty(a.shape[0], np.float32)
        matrix = view(a, self.states_form)
        factors = byref(c_float(1)), byref(matrix), byref(view(x[None])), byref(c_float(0)), byref(view(y[None]))
        self.call("spmv", self.context, 0, *factors, None)
        return y


class GraphBLAS:
    """Operands are imported outside the time, and results stay in its own format, unchecked."""

    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.call("GrB_init", 1)  # blocking, so that no work is put off

    def call(self, name: str, *arguments: Any) -> None:
        """A string is one of its objects, and an array its address."""
        passed = [
            c_void_p.in_dll(self.library, each) if isinstance(each, str) else getattr(each, "ctypes", each)
            for each in arguments
        ]
        if (status := getattr(self.library, name)(*passed)) != 0:
            raise RuntimeError(f"{name} returned {status}")

    def new(self, shape: tuple[int, ...]) -> c_void_p:
        made = c_void_p()
        self.call("GrB_Matrix_new", byref(made), "GrB_FP32", *map(c_uint64, shape))
        return made

    def builder(self, a: Any) -> Callable[[c_void_p], None]:
        arrays = a.row.astype(np.uint64), a.col.astype(np.uint64), a.data
        return lambda c: self.call("GrB_Matrix_build_FP32", c, *arrays, c_uint64(a.nnz), "GrB_PLUS_FP32")

    def job(self, name: str, a: Any) -> Callable[[], None] | None:
        if name not in ("assembly", "transposition", "dropping zeros", "SpMV"):
            return None
        build = self.builder(a.tocoo())
        source, x, shape = self.new(a.shape), self.new((a.shape[1], 1)), a.shape
        if name != "assembly":
            build(source)
        if name == "SpMV":
            self.builder(sparse.coo_matrix(np.linspace(1, 2, shape[1], dtype=np.float32)[:, None]))(x)

        def run() -> None:
            c = self.new((shape[0], 1) if name == "SpMV" else shape[::-1] if name == "transposition" else shape)
            if name == "assembly":
                build(c)
            elif name == "transposition":
                self.call("GrB_transpose", c, None, None, source, None)
            elif name == "SpMV":
                self.call("GrB_mxm", c, None, None, "GrB_PLUS_TIMES_SEMIRING_FP32", source, x, None)
            else:
                self.call("GrB_Matrix_select_FP32", c, None, None, "GrB_VALUENE_FP32", source, c_float(0), None)
            self.call("GrB_Matrix_free", byref(c))

        return run


@dataclass
class Job:
    name: str
    source: Any
    ours: Callable[[], Any]
    theirs: Callable[[], Any]


def inputs(entries: int, random: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
    def drawn(rows: int, columns: int, row_of: Callable[[int], Any], column_factor: Any = 1) -> Any:
        rows, columns = rows // BLOCK * BLOCK, columns // BLOCK * BLOCK
        positions = row_of(rows), random.integers(0, columns, entries, np.int32) * column_factor
        return sparse.csr_matrix((np.ones(entries, np.float32), positions), (rows, columns))

    def even(rows: int) -> Any:
        return (np.arange(entries) * rows // entries).astype(np.int32)

    def stencil(unknowns: int) -> Any:
        side = round((entries / 27 / unknowns**2) ** (1 / 3) / BLOCK) * BLOCK
        line = sparse.diags([1, 1, 1], [-1, 0, 1], (side, side), "csr", np.float32)
        grid = sparse.kron(sparse.kron(line, line, "csr"), line, "csr")
        return sparse.kron(grid, np.ones((unknowns, unknowns), np.float32), "csr")

    def rmat() -> Any:
        scale, row, column = (entries // 16).bit_length() - 1, np.zeros(entries, np.int32), np.zeros(entries, np.int32)
        for _ in range(scale):
            draw = random.random(entries, np.float32)
            row, column = 2 * row + (draw >= 0.76), 2 * column + ((draw >= 0.57) & (draw < 0.76) | (draw >= 0.95))
        order = -(-(1 << scale) // BLOCK) * BLOCK
        return sparse.csr_matrix((np.ones(entries, np.float32), (row, column)), (order, order))

    side = 2 * int(entries**0.5)
    yield "uniform", lambda: drawn(entries // 16, entries // 16, even)
    yield "stencil", lambda: stencil(1)
    yield "fem", lambda: stencil(BLOCK)
    yield "rmat", rmat
    yield "weights", lambda: drawn(side, side, even)
    # Half of the draws in one row or column, each after its even twin.
    every_other = np.arange(entries, dtype=np.int32) % 2
    yield "wide", lambda: drawn(entries // 32, entries, even)
    yield "long-row", lambda: drawn(entries // 32, entries, lambda rows: even(rows) * every_other)
    yield "tall", lambda: drawn(entries // 2, entries // 32, even)
    yield "long-column", lambda: drawn(entries // 2, entries // 32, even, every_other)


def kept(a: Any, is_kept: Any) -> Any:
    offsets = np.concatenate([[0], np.cumsum(is_kept, dtype=np.int32)])[a.indptr]
    return sparse.csr_matrix((a.data[is_kept], a.indices[is_kept], offsets), a.shape)


def largest(a: Any, count: int) -> Any:
    magnitudes = np.abs(a.data)
    return kept(a, magnitudes >= np.partition(magnitudes, a.nnz - count)[a.nnz - count])


def largest_per_row(a: Any, count: int) -> Any:
    columns = np.sort(np.argpartition(np.abs(a), -count)[:, -count:])
    values = np.take_along_axis(a, columns, 1)
    return sparse.csr_matrix((values.ravel(), columns.ravel(), np.arange(len(a) + 1) * count), a.shape)


def in_place(a: Any, method: str) -> Any:
    """On a copy, since Sprocket leaves its source alone."""
    c = a.copy()
    getattr(c, method)()
    return c


def jobs(a: Any, ours: Sprocket, random: Any, is_wanted: Callable[[str], Any]) -> Iterator[Job]:
    # Distinct magnitudes, so that a rule has one result.
    a.data = (random.permutation(a.nnz).astype(np.int32) + np.float32(1).view(np.int32)).view(np.float32)
    if a.shape[0] * a.shape[1] < 8 * a.nnz:
        dense = a.toarray()
        yield Job("dense to CSR", dense, lambda: ours.convert(dense), lambda: sparse.csr_matrix(dense))
        yield Job("CSR to dense", a, lambda: ours.convert(a, DENSE), a.toarray)
        per_row = {"keep": LARGEST_PER_ROW, "count": 32}
        yield Job(
            "top-k of each row", dense, lambda: ours.convert(dense, **per_row), lambda: largest_per_row(dense, 32)
        )
    if is_wanted("assembly") or is_wanted("row sort"):
        order, entries = random.permutation(a.nnz + a.nnz // 8) % a.nnz, a.tocoo()
        coo = sparse.coo_matrix((entries.data[order], (entries.row[order], entries.col[order])), a.shape)
        yield Job("assembly", coo, lambda: ours.convert(coo, assembly=SUM), coo.tocsr)
        order = np.argsort(entries.row + random.random(a.nnz), kind="stable")
        mixed = sparse.csr_matrix((a.data[order], a.indices[order], a.indptr), a.shape)
        yield Job("row sort", mixed, lambda: ours.convert(mixed, assembly=SORT), mixed.sorted_indices)
    yield Job("transposition", a, lambda: ours.convert(a, CSC), a.tocsc)
    holed = a.copy()
    holed.data[random.random(a.nnz) < 0.5] = 0
    yield Job(
        "dropping zeros", holed, lambda: ours.convert(holed, keep=NONZERO), lambda: in_place(holed, "eliminate_zeros")
    )
    yield Job("top-k", a, lambda: ours.convert(a, keep=LARGEST, count=a.nnz // 2), lambda: largest(a, a.nnz // 2))
    yield Job("CSR to BSR", a, lambda: ours.convert(a, BSR), lambda: a.tobsr((BLOCK, BLOCK)))
    x = random.random(a.shape[1], np.float32)
    yield Job("SpMV", a, lambda: ours.multiply(a, x), lambda: a @ x)


def agree(job: Job, ours: Any, theirs: Any) -> bool:
    if job.name == "SpMV":
        return bool(np.allclose(ours, theirs, rtol=1e-2))  # SciPy adds millions of floats in a row
    if isinstance(theirs, np.ndarray):
        return bool(np.array_equal(ours[0], theirs.ravel()))
    theirs.sort_indices()
    return all(map(np.array_equal, ours, (theirs.data.ravel(), theirs.indices, theirs.indptr)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libsprocket.so")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--entries", type=int, default=10_000_000)
    parser.add_argument("--repetitions", type=int, default=3, help="the fewest; short jobs go on for 0.1 s")
    parser.add_argument("--state-form", action="store_true", help="trust the sources, as SciPy does")
    parser.add_argument("--filter", default="", help="a regular expression for JOB/INPUT")
    parser.add_argument(
        "--inputs", default="uniform|stencil|fem|rmat|weights", help="a regular expression for the inputs to make"
    )
    parser.add_argument("--graphblas", default=ctypes.util.find_library("graphblas"), help="its library; '' for none")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = str(options.threads)  # for GraphBLAS, before any OpenMP is loaded
    ours = Sprocket(options.library, options.threads, options.state_form)
    peer = GraphBLAS(options.graphblas) if options.graphblas else None
    clock = time.process_time if options.threads == 1 else time.perf_counter

    def measure(work: Callable[[], Any]) -> tuple[float, Any]:
        times: list[float] = []
        result = None
        while len(times) < options.repetitions or sum(times) < 100:
            result, start = None, clock()
            result = work()
            times.append(1000 * (clock() - start))
        return min(times), result

    print(f"{'Milliseconds':28} Sprocket    SciPy GraphBLAS  times SciPy's speed")
    random = np.random.default_rng(1)
    over_scipy: dict[str, list[float]] = defaultdict(list)
    over_graphblas: dict[str, list[float]] = defaultdict(list)
    for name, make in inputs(options.entries, random):

        def is_wanted(job: str, name: str = name) -> Any:
            return re.search(options.filter, f"{job}/{name}")

        for job in jobs(make(), ours, random, is_wanted) if re.search(options.inputs, name) else ():
            if is_wanted(job.name):
                (own, result), (theirs, expected) = measure(job.ours), measure(job.theirs)
                if not agree(job, result, expected):
                    raise SystemExit(f"{job.name}/{name}: the result is not SciPy's")
                other = peer.job(job.name, job.source) if peer else None
                over_scipy[job.name].append(theirs / own)
                third = ""
                if other:
                    over_graphblas[job.name].append((taken := measure(other)[0]) / own)
                    third = f"{taken:.1f}"
                print(f"{job.name + '/' + name:28} {own:8.1f} {theirs:8.1f} {third:>9} {theirs / own:6.2f}", flush=True)

    mean = statistics.geometric_mean
    print(f"\n{'Times the speed of':28}    SciPy GraphBLAS  (geometric means)")
    for name, ratios in over_scipy.items():
        print(f"{name:28} {mean(ratios):8.2f}", f"{mean(over_graphblas[name]):9.2f}" if name in over_graphblas else "")
    print(f"{'All jobs':28} {mean(map(mean, over_scipy.values())):8.2f}")


if __name__ == "__main__":
    main()

"""The call sequences of the differential test. Each leaves what it has to show in `side.outputs`."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import documented
import numpy as np
from inputs import PERCENTAGES, Block, Matrix, matrices, random_matrix, row_of, special_row
from side import DATA_TYPES, LETTERS, Side, by_value


class Case(NamedTuple):
    name: str
    run: Callable[[Side], None]
    expect: Callable[[], documented.Result] | None  # without it, no difference is excused


def csr(side: Side, a: Matrix, base: int) -> list[Any]:
    return [side.put(a.values), side.put(a.offsets + base), side.put(a.columns + base)]


def target(side: Side, a: Matrix, offsets: Any, count: int, cells: int = 1) -> list[Any]:
    return [side.empty(count * cells, a.values.dtype), offsets, side.empty(count)]


def keep(side: Side, arrays: list[Any]) -> None:
    side.keep(indices=arrays[2], offsets=arrays[1], values=arrays[0])


def prune(side: Side, a: Matrix, base: int, device: bool, dense: bool, percent: bool, amount: float) -> None:
    stem = f"{a.letter}prune{'Dense' if dense else 'Csr'}2csr"
    suffix, info = ("ByPercentage", [side.create("PruneInfo")]) if percent else ("", [])
    if percent:
        rule = by_value(amount, "S" if side.is_cusparse else a.letter)
    else:
        rule = side.put(np.array([amount], a.values.dtype)) if device else ctypes.byref(by_value(amount, a.letter))
    if dense:
        source = [side.put(a.column_major(a.m + 2)), a.m + 2]
    else:
        source = [a.nnz, side.descriptor(base), *csr(side, a, base)]
    head = [a.m, a.n, *source, rule, side.descriptor(base if dense or device else 1 - base)]
    offsets = side.empty(a.m + 1)
    side.set_pointer_mode(device)
    buffer = side.buffer(f"{stem}{suffix}_bufferSizeExt", *head, None, offsets, None, *info)
    if not side.is_cusparse:
        side.buffer(f"{stem}{suffix}_bufferSize", *head, None, offsets, None, *info)
    result = target(side, a, offsets, side.count(f"{stem}Nnz{suffix}", [*head, offsets], [*info, buffer], device))
    side(stem + suffix, *head, *result, *info, buffer)
    keep(side, result)


def percentage_ranks(side: Side, dtype: str, dense: bool, count: int) -> None:
    """How many of `count` distinct magnitudes each percentage drops, which shows how the rank is rounded."""
    a = row_of(np.arange(1, count + 1, dtype=dtype))
    stem, info, offsets = f"{a.letter}prune{'Dense' if dense else 'Csr'}2csr", side.create("PruneInfo"), side.empty(2)
    source = [side.put(a.values), 1] if dense else [a.nnz, side.descriptor(0), *csr(side, a, 0)]
    dropped, buffer = [], None
    for percentage in PERCENTAGES:
        rule = by_value(percentage, "S" if side.is_cusparse else a.letter)
        head = [1, count, *source, rule, side.descriptor(0)]
        buffer = buffer or side.buffer(f"{stem}ByPercentage_bufferSizeExt", *head, None, offsets, None, info)
        dropped.append(count - side.count(f"{stem}NnzByPercentage", [*head, offsets], [info, buffer], False))
    side.outputs = {"dropped": np.array(dropped)}


def compress(side: Side, a: Matrix, base: int, device: bool, tolerance: complex) -> None:
    values, offsets, columns = csr(side, a, base)
    descriptor, counts, tol = side.descriptor(base), side.empty(a.m), by_value(tolerance, a.letter)
    total = side.count(f"{a.letter}nnz_compress", [a.m, descriptor, values, offsets, counts], [tol], device)
    result = target(side, a, side.empty(a.m + 1), total)
    head = [a.m, a.n, descriptor, values, columns, offsets, a.nnz, counts]
    side(f"{a.letter}csr2csr_compress", *head, result[0], result[2], result[1], tol)
    keep(side, result)
    side.keep(counts=counts)


def nnz(side: Side, a: Matrix, base: int, device: bool, by_column: int) -> None:
    counts = side.empty(a.n if by_column else a.m)
    dense = [side.descriptor(base), side.put(a.column_major(a.m + 2)), a.m + 2]
    side.count(f"{a.letter}nnz", [by_column, a.m, a.n, *dense, counts], [], device)
    side.keep(counts=counts)


def typed(side: Side, a: Matrix, base: int, _: bool) -> None:
    """The conversions that only hipSPARSE still has."""
    descriptor, dense, lda = side.descriptor(base), side.put(a.column_major(a.m + 2)), a.m + 2
    for by_column, (form, lines) in enumerate([("csr", a.m), ("csc", a.n)]):
        counts, again = side.empty(lines), side.empty(lda * a.n, a.values.dtype)
        total = side.count(f"{a.letter}nnz", [by_column, a.m, a.n, descriptor, dense, lda, counts], [], False)
        values, offsets, indices = target(side, a, side.empty(lines + 1), total)
        arrays = [values, indices, offsets] if by_column else [values, offsets, indices]
        side(f"{a.letter}dense2{form}", a.m, a.n, descriptor, dense, lda, counts, *arrays)
        side(f"{a.letter}{form}2dense", a.m, a.n, descriptor, *arrays, again, lda)
        side.keep(**{f"{form} indices": indices, f"{form} dense": again})
    result = target(side, a, side.empty(a.n + 1), a.nnz)
    side(f"{a.letter}csr2csc", a.m, a.n, a.nnz, *csr(side, a, base), result[0], result[2], result[1], 1, base)
    keep(side, result)


def to_dense(side: Side, a: Matrix, base: int, wide: bool, form: str, order: int) -> None:
    index, index_type = (np.int64, 3) if wide else (np.int32, 2)
    m, n = (a.n, a.m) if form == "Csc" else (a.m, a.n)
    arrays = [side.put((part + base).astype(index)) for part in (a.rows if form == "Coo" else a.offsets, a.columns)]
    types = [index_type] * (1 if form == "Coo" else 2)
    data_type, shape = DATA_TYPES[a.values.dtype.name], [ctypes.c_int64(m), ctypes.c_int64(n)]
    sparse = side.create(form, *shape, ctypes.c_int64(a.nnz), *arrays, side.put(a.values), *types, base, data_type)
    length, lines = (m, n) if order == 1 else (n, m)
    elements = side.empty((length + 3 * base) * lines, a.values.dtype)
    dense = side.create("DnMat", *shape, ctypes.c_int64(length + 3 * base), elements, data_type, order)
    side("SparseToDense", sparse, dense, 0, side.buffer("SparseToDense_bufferSize", sparse, dense, 0))
    side.keep(dense=elements)


def transpose(side: Side, a: Matrix, base: int, _: bool, numeric: int) -> None:
    result = target(side, a, side.empty(a.n + 1), a.nnz)
    arguments = [a.m, a.n, a.nnz, *csr(side, a, base), *result, DATA_TYPES[a.values.dtype.name], numeric, base, 1]
    side("Csr2cscEx2", *arguments, side.buffer("Csr2cscEx2_bufferSize", *arguments))
    keep(side, result)


def coo(side: Side, a: Matrix, base: int, _: bool) -> None:
    rows, offsets, identity = side.empty(a.nnz), side.empty(a.m + 1), side.empty(a.nnz)
    side("Xcsr2coo", side.put(a.offsets + base), a.nnz, a.m, rows, base)
    side("Xcoo2csr", side.put(a.rows + base), a.nnz, a.m, offsets, base)
    side("CreateIdentityPermutation", a.nnz, identity)
    side.keep(rows=rows, offsets=offsets, identity=identity)


def sort(side: Side, a: Matrix, base: int, _: bool, routine: str, identity: bool) -> None:
    generator = np.random.default_rng(3)
    carried = side.put((np.arange(a.nnz) if identity else generator.permutation(a.nnz)).astype(np.int32))
    if routine.startswith("coo"):
        order = generator.permutation(a.nnz)
        outer, inner = side.put(a.rows[order] + base), side.put(a.columns[order] + base)
        sizes, descriptor = [a.m, a.n, a.nnz], []
    else:
        outer, inner = side.put(a.offsets + base), side.put(a.columns + base)
        sizes, descriptor = [a.m, a.n, a.nnz] if routine == "csrsort" else [a.n, a.m, a.nnz], [side.descriptor(base)]
    buffer = side.buffer(f"X{routine[:7]}_bufferSizeExt", *sizes, outer, inner)
    side("X" + routine, *sizes, *descriptor, outer, inner, carried, buffer)
    side.keep(outer=outer, inner=inner, P=carried)


def block_buffer(side: Side, query: str, arguments: list[Any], wide: bool) -> Any:
    if side.is_cusparse:
        wide &= hasattr(side.routines, f"cusparse{query}Ext")  # CUDA 13 declares these, but lacks them
        return side.buffer(query + "Ext" * wide, *arguments, narrow=not wide)
    return side.buffer(query, *arguments, narrow="gebsr2gebsr" in query)


def to_blocks(side: Side, a: Matrix, base: int, device: bool, direction: int, block: Block, rebase: int = 1) -> None:
    arrays, offsets = csr(side, a, base), side.empty(-(-a.m // block[0]) + 1)
    head, descriptor = [direction, a.m, a.n, side.descriptor(base)], side.descriptor(base ^ rebase)
    if block[0] == block[1]:
        total = side.count("Xcsr2bsrNnz", [*head, *arrays[1:], block[0], descriptor, offsets], [], device)
        result = target(side, a, offsets, total, block[0] * block[1])
        side(f"{a.letter}csr2bsr", *head, *arrays, block[0], descriptor, *result)
    else:
        buffer = block_buffer(side, f"{a.letter}csr2gebsr_bufferSize", [*head, *arrays, *block], device)
        total = side.count("Xcsr2gebsrNnz", [*head, *arrays[1:], descriptor, offsets, *block], [buffer], device)
        result = target(side, a, offsets, total, block[0] * block[1])
        side(f"{a.letter}csr2gebsr", *head, *arrays, descriptor, *result, *block, buffer)
    keep(side, result)


def blocks_at(side: Side, a: Matrix, base: int, block: Block) -> list[Any]:
    return [side.put(a.cells(block)), *csr(side, a, base)[1:]]


def from_blocks(side: Side, a: Matrix, base: int, _: bool, direction: int, block: Block, rebase: int = 1) -> None:
    result = target(side, a, side.empty(a.m * block[0] + 1), a.nnz * block[0] * block[1])
    name, shape = ("bsr2csr", block[:1]) if block[0] == block[1] else ("gebsr2csr", block[:])
    source = [side.descriptor(base), *blocks_at(side, a, base, block), *shape]
    side(a.letter + name, direction, a.m, a.n, *source, side.descriptor(base ^ rebase), *result)
    keep(side, result)


def transpose_blocks(side: Side, a: Matrix, base: int, wide: bool, numeric: int, block: Block) -> None:
    source = [a.m, a.n, a.nnz, *blocks_at(side, a, base, block), *block]
    result = target(side, a, side.empty(a.n + 1), a.nnz, block[0] * block[1])
    buffer = block_buffer(side, f"{a.letter}gebsr2gebsc_bufferSize", source, wide)
    side(f"{a.letter}gebsr2gebsc", *source, result[0], result[2], result[1], numeric, base, buffer)
    keep(side, result)


def reblock(side: Side, a: Matrix, base: int, device: bool, direction: int, old: Block, new: Block) -> None:
    head, arrays = [direction, a.m, a.n, a.nnz, side.descriptor(base)], blocks_at(side, a, base, old)
    descriptor, offsets = side.descriptor(1 - base), side.empty(-(-a.m * old[0] // new[0]) + 1)
    buffer = block_buffer(side, f"{a.letter}gebsr2gebsr_bufferSize", [*head, *arrays, *old, *new], device)
    total = side.count("Xgebsr2gebsrNnz", [*head, *arrays[1:], *old, descriptor, offsets, *new], [buffer], device)
    result = target(side, a, offsets, total, new[0] * new[1])
    side(f"{a.letter}gebsr2gebsr", *head, *arrays, *old, descriptor, *result, *new, buffer)
    keep(side, result)


def all_cases(is_cusparse: bool, thorough: bool) -> Iterator[Case]:
    # Base and pointer mode take turns rather than multiply the cases. The period is odd, so that they drift.
    turns = cycle([(0, False), (1, True), (1, False), (0, True), (0, False)])

    def case(sequence: Callable[..., None], label: str, a: Matrix, **options: Any) -> Case:
        base, flag = next(turns)
        words = [sequence.__name__, label, a.values.dtype.name, *(f"{k}={v}" for k, v in options.items())]
        reference = getattr(documented, sequence.__name__, None)
        return Case(
            f"{' '.join(words)} base={base} flag={flag:d}",
            lambda side: sequence(side, a, base, flag, **options),
            partial(reference, is_cusparse, a, base, flag, **options) if reference else None,
        )

    for dtype in LETTERS:
        is_real = "float" in dtype
        for label, a in matrices(dtype, thorough).items():
            for dense in (False, True) if is_real else ():
                yield case(prune, label, a, dense=dense, percent=False, amount=0.5)
                yield case(prune, label, a, dense=dense, percent=True, amount=60 if not dense else 95)
            yield case(compress, label, a, tolerance=0.5)
            if not is_cusparse:
                yield case(typed, label, a)
            for bit in (0, 1):
                yield case(nnz, label, a, by_column=bit)
                yield case(transpose, label, a if bit == 0 else a.duplicated(), numeric=bit)
                for form in ("Csr", "Csc", "Coo"):
                    yield case(to_dense, label, a, form=form, order=1 + bit)
                for block in [(3, 3), (2, 5)] + [(1, 1), (20, 20)] * (dtype == "float32" and label == "tiny"):
                    yield case(to_blocks, label, a, direction=bit, block=block)
                    yield case(from_blocks, label, a, direction=bit, block=block)
                yield case(transpose_blocks, label, a, numeric=bit, block=(2, 3))
                yield case(reblock, label, a, direction=bit, old=(2, 3), new=(3, 2 + 2 * bit))

        special = special_row(dtype)
        for dense in (False, True) if is_real else ():
            for threshold in (0, 1e-42, -1, np.inf, np.nan):
                yield case(prune, "special", special, dense=dense, percent=False, amount=threshold)
            for percentage in (0, 20, 40, 85, 100):
                yield case(prune, "special", special, dense=dense, percent=True, amount=percentage)
            for count in (100, 1000, 12345, 1000003) if thorough else (100,):
                yield Case(
                    f"percentage_ranks {dtype} dense={dense} count={count}",
                    partial(percentage_ranks, dtype=dtype, dense=dense, count=count),
                    partial(documented.percentage_ranks, is_cusparse, dtype, count),
                )
        for tolerance in (0, 1e-42, -1, np.inf, np.nan) + (0.5 + 0.6j, 0.6j, 0.5 - 1j) * (not is_real):
            yield case(compress, "special", special, tolerance=tolerance)

    for label, a in matrices("float32", thorough).items():
        for _ in range(2):
            yield case(coo, label, a)
        for routine in ("csrsort", "cscsort", "coosortByRow", "coosortByColumn"):
            for identity in (True, False):
                yield case(sort, label, a.shuffled(), routine=routine, identity=identity)
            yield case(sort, f"{label}-duplicated", a.duplicated(), routine=routine, identity=True)

    for dtype in ("float32", "float64"):  # without the negative values that cuSPARSE loses
        for label, a in matrices(dtype, thorough).items():
            for tolerance in (0, 0.5):
                yield case(compress, f"{label}-positive", replace(a, values=abs(a.values)), tolerance=tolerance)

    for dtype in ("float16", "int8"):  # of which each routine serves one, and passes the other on
        yield case(transpose, "ragged", random_matrix(50, 40, 0.2, dtype), numeric=1)
        yield case(to_dense, "ragged", random_matrix(50, 40, 0.2, dtype), form="Csr", order=1)

    for sequence in (to_blocks, from_blocks) * 2:  # without the change of base that cuSPARSE leaves out
        yield case(sequence, "ragged", random_matrix(50, 40, 0.2, "float32"), direction=0, block=(1, 1), rebase=0)

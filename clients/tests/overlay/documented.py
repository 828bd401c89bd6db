"""What the manuals promise for the sequences of cases.py, by the same names, computed with NumPy alone."""

from dataclasses import dataclass, replace

import numpy as np
from inputs import PERCENTAGES, Block, Matrix
from side import Array, unwritten


@dataclass(frozen=True)
class Result:
    outputs: dict[str, Array]
    base: int = 0
    width: int = 0  # how many values an element of "indices" can take

    def plus(self, **outputs: Array) -> "Result":
        return replace(self, outputs=self.outputs | {name: part.astype(np.int32) for name, part in outputs.items()})

    def counted(self) -> "Result":
        return self.plus(total=np.array([len(self.outputs["indices"])]))


def compressed(a: Matrix, base: int) -> Result:
    return Result({"values": a.values}, base, a.n).plus(offsets=a.offsets + base, indices=a.columns + base)


def subset(a: Matrix, chosen: Array) -> Matrix:
    return Matrix(a.m, a.n, a.rows[chosen], a.columns[chosen], a.values[chosen])


def with_zeros(a: Matrix) -> Matrix:
    dense = np.zeros((a.m, a.n), a.values.dtype)
    dense[a.rows, a.columns] = a.values
    rows, columns = np.indices(dense.shape).reshape(2, -1)
    return Matrix(a.m, a.n, rows, columns, dense.ravel())


def magnitudes(a: Matrix) -> Array:
    return np.asarray(np.where(np.isnan(a.values), np.nan, np.abs(a.values)), np.float64)


def above(a: Matrix, threshold: float) -> Matrix:
    return subset(a, magnitudes(a) > threshold)


def rank(is_cusparse: bool, dtype: str, percentage: float, count: int) -> int:
    """Which of the ascending magnitudes is the threshold."""
    real = np.dtype("float32" if is_cusparse else dtype).type
    share = real(percentage) / real(100)
    place = np.ceil(float(share) * count if is_cusparse else share * real(count))
    return min(max(int(place) - 1, 0), count - 1)


def prune(is_cusparse: bool, a: Matrix, base: int, device: bool, dense: bool, percent: bool, amount: float) -> Result:
    a = with_zeros(a) if dense else a
    threshold = float(a.values.dtype.type(amount))
    if percent and a.nnz:
        ascending = np.roll(np.sort(magnitudes(a)), np.isnan(a.values).sum() if is_cusparse else 0)
        threshold = ascending[rank(is_cusparse, a.values.dtype.name, amount, a.nnz)]
    return compressed(above(a, threshold), base if dense or device else 1 - base).counted()


def percentage_ranks(is_cusparse: bool, dtype: str, count: int) -> Result:
    return Result({"dropped": np.array([rank(is_cusparse, dtype, share, count) + 1 for share in PERCENTAGES])})


def compress(is_cusparse: bool, a: Matrix, base: int, _: bool, tolerance: complex) -> Result:
    kept = above(a, float(a.values.real.dtype.type(tolerance.real)))
    return compressed(kept, base).counted().plus(counts=np.diff(kept.offsets))


def nnz(_cusparse: bool, a: Matrix, _base: int, _: bool, by_column: int) -> Result:
    kept = subset(a, a.values != 0)
    counts = np.bincount(kept.columns if by_column else kept.rows, minlength=a.n if by_column else a.m)
    return Result({}).plus(counts=counts, total=np.array([kept.nnz]))


def coo(_cusparse: bool, a: Matrix, base: int, _: bool) -> Result:
    return Result({}, base).plus(rows=a.rows + base, offsets=a.offsets + base, identity=np.arange(a.nnz))


def cell_of(rows: Array, columns: Array, block: Block, direction: int) -> Array:
    return np.asarray(
        np.ravel_multi_index((rows % block[0], columns % block[1]), block, order="F" if direction else "C")
    )


def to_blocks(_cusparse: bool, a: Matrix, base: int, _: bool, direction: int, block: Block, rebase: int = 1) -> Result:
    m, n = -(-a.m // block[0]), -(-a.n // block[1])
    places, block_of = np.unique(a.rows // block[0] * np.int64(n) + a.columns // block[1], return_inverse=True)
    cells = np.zeros((len(places), block[0] * block[1]), a.values.dtype)
    cells[block_of, cell_of(a.rows, a.columns, block, direction)] = a.values
    return compressed(Matrix(m, n, places // max(n, 1), places % max(n, 1), cells.ravel()), base ^ rebase).counted()


def expanded(a: Matrix, direction: int, block: Block) -> Matrix:
    entry, row, column = np.indices((a.nnz, *block)).reshape(3, -1)
    values = a.cells(block)[entry * block[0] * block[1] + cell_of(row, column, block, direction)]
    rows, columns = a.rows[entry] * block[0] + row, a.columns[entry] * block[1] + column
    return subset(Matrix(a.m * block[0], a.n * block[1], rows, columns, values), np.argsort(rows, kind="stable"))


def from_blocks(
    _cusparse: bool, a: Matrix, base: int, _: bool, direction: int, block: Block, rebase: int = 1
) -> Result:
    return compressed(expanded(a, direction, block), base ^ rebase)


def transpose_blocks(_cusparse: bool, a: Matrix, base: int, _: bool, numeric: int, block: Block) -> Result:
    order = np.argsort(a.columns, kind="stable")
    cells = a.cells(block).reshape(a.nnz, block[0] * block[1])[order].ravel()
    values = cells if numeric else unwritten(len(cells), cells.dtype)
    return compressed(Matrix(a.n, a.m, a.columns[order], a.rows[order], values), base)


def reblock(is_cusparse: bool, a: Matrix, base: int, device: bool, direction: int, old: Block, new: Block) -> Result:
    return to_blocks(is_cusparse, expanded(a, direction, old), base, device, direction, new)

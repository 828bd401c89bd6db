"""Seeded matrices for the differential test."""

from dataclasses import dataclass, replace

import numpy as np
from side import LETTERS, Array

Block = tuple[int, int]

PERCENTAGES = [*range(101), 0.1, 33.3, 99.9]
FLT_MIN = float(np.finfo(np.float32).tiny)
SPECIAL = [np.nan, -np.inf, 0.0, -0.0, 1e-42, FLT_MIN, -2 * FLT_MIN, 1e-25, 0.5, -0.75, 1e30, np.inf]


@dataclass(frozen=True)
class Matrix:
    """Entries in row order, counted from 0."""

    m: int
    n: int
    rows: Array
    columns: Array
    values: Array

    @property
    def nnz(self) -> int:
        return len(self.values)

    @property
    def letter(self) -> str:
        return LETTERS[self.values.dtype.name]

    @property
    def offsets(self) -> Array:
        return np.searchsorted(self.rows, np.arange(self.m + 1)).astype(np.int32)

    def column_major(self, lda: int) -> Array:
        dense = np.full((self.n, lda), 7, self.values.dtype)
        dense[:, : self.m] = 0
        dense[self.columns, self.rows] = self.values
        return dense.ravel()

    def cells(self, block: Block) -> Array:
        """The values of a matrix that has a block wherever this one has an entry."""
        return np.random.default_rng(4).permutation(np.repeat(self.values, block[0] * block[1]))

    def shuffled(self) -> "Matrix":
        """With each row in a new order."""
        order = np.lexsort((np.random.default_rng(2).random(self.nnz), self.rows))
        return replace(self, columns=self.columns[order], values=self.values[order])

    def duplicated(self) -> "Matrix":
        """With most positions stored more than once."""
        return replace(self, columns=self.columns // 4 * 4).shuffled()


def random_matrix(m: int, n: int, density: float, dtype: str) -> Matrix:
    """Some rows are empty, some full, and a few stored values are zero."""
    generator = np.random.default_rng(1)
    chance = generator.choice([0, density, 1 if density else 0], (m, 1), p=[0.1, 0.88, 0.02]) if m > 8 else density
    rows, columns = np.nonzero(generator.random((m, n)) < chance)
    real, imaginary = generator.uniform(-1, 1, (2, len(rows))) * (generator.random(len(rows)) > 0.05)
    values = real + 1j * imaginary if "complex" in dtype else real * (100 if "int" in dtype else 1)
    return Matrix(m, n, rows.astype(np.int32), columns.astype(np.int32), values.astype(dtype))


def row_of(values: Array) -> Matrix:
    return Matrix(1, len(values), np.zeros(len(values), np.int32), np.arange(len(values), dtype=np.int32), values)


def special_row(dtype: str) -> Matrix:
    """So short that the columns which survive tell the rule."""
    pairs = [(0, 1e-42), (0, 0.75), (0.4, 0.4), (0.3, -0.3), (0, np.nan), (np.nan, 1), (np.inf, np.nan), (1e-25, 1e-25)]
    extra = [complex(*pair) for pair in pairs] if "complex" in dtype else []
    return row_of(np.array([*SPECIAL, 1e-300, 5e-324, *extra]).astype(dtype))


def matrices(dtype: str, thorough: bool) -> dict[str, Matrix]:
    shapes = {"tiny": (4, 7, 0.6)}
    if thorough:
        shapes |= {"ragged": (203, 157, 0.1), "wide": (3, 5000, 0.7)}
    if thorough or dtype == "float32":
        shapes |= {"no-entries": (5, 4, 0.0), "no-rows": (0, 4, 0.0), "no-columns": (4, 0, 0.0)}
    if thorough and dtype == "float32":
        shapes["large"] = (3001, 2003, 0.1)
    made = {name: random_matrix(*shape, dtype) for name, shape in shapes.items()}
    return made | ({"special": special_row(dtype)} if thorough else {})

"""Seeded inputs in every format and layout, and the check of a result against a dense model of it."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

LAYOUTS = ("plain", "by columns", "padded", "strided", "read-only")


def pick(data, choices):
    return data.draw(st.sampled_from(list(choices)))


def generator(data):
    return np.random.default_rng(data.draw(st.integers(0, 2**32)))


def draw_shape(data):
    return tuple(pick(data, [4, 6, 12, 2, 1, 7, 0, 72]) for _ in range(2))


def draw_block(data, shape):
    return tuple(pick(data, [step for step in (2, 3, 1) if size % step == 0]) for size in shape)


def numbers(rng, shape, dtype):
    """Small ones, so that sums are exact in any order and ties are common."""
    if "complex" in dtype:
        return rng.choice([0, 1, -2, 2j, 3 + 4j, -5, -1j], shape)
    return (
        rng.integers(
            0 if dtype.startswith(("u", "b")) and dtype != "bfloat16" else -3, 2 if dtype == "bool" else 4, shape
        )
        * 1.0
    )


def rounded(lib, values, dtype):
    return lib.numpy(lib.array(values, dtype)).astype(complex if "complex" in dtype else float)


def laid_out(lib, values, dtype, layout):
    if layout == "by columns" and values.ndim == 2:
        return lib.array(values.T, dtype).T
    if layout == "padded":
        return lib.array(np.pad(values, 1, constant_values=1), dtype)[(slice(1, -1),) * values.ndim]
    if layout == "strided":
        return lib.array(np.repeat(values, 2, axis=-1), dtype)[..., ::2]
    array = lib.array(values, dtype)
    if layout == "read-only" and type(array) is np.ndarray:
        array.flags.writeable = False
    return array


@dataclass
class Case:
    given: object
    format: str
    dtype: str
    stored: np.ndarray  # the values as they are stored
    rows: np.ndarray  # of each of those
    columns: np.ndarray
    values: np.ndarray  # of the matrix, dense
    present: np.ndarray  # where it has entries

    def dense_of(self, stored):
        return summed(self.values.shape, self.rows, self.columns, stored)


def summed(shape, rows, columns, values):
    """By SciPy."""
    return sparse.coo_array((np.ravel(values), (rows.ravel(), columns.ravel())), shape).toarray()


def draw_entries(data, rng, shape):
    """Sorted and unique, sorted, or in any order."""
    size = shape[0] * shape[1]
    places = rng.integers(0, max(size, 1), int(size * pick(data, [0.5, 1.5, 0.1, 0])))
    places = pick(data, [np.asarray, np.sort, np.unique])(places)
    return np.divmod(places, max(shape[1], 1))


def draw_case(data, lib, formats=None, dtypes=None, shape=None):
    rng = generator(data)
    shape = shape or draw_shape(data)
    format = pick(data, formats or ("dense", *lib.formats))
    dtype = pick(data, [name for name in lib.sparse_dtypes if dtypes is None or name in dtypes])
    layout = pick(data, LAYOUTS)
    if format == "dense":
        values = numbers(rng, shape, dtype)
        given = laid_out(lib, values, dtype, layout)
        return Case(given, format, dtype, values, *np.indices(shape), values, np.ones(shape, bool))

    block = draw_block(data, shape) if format == "bsr" else (1, 1)
    grid = shape[0] // block[0], shape[1] // block[1]
    rows, columns = first, second = draw_entries(data, rng, grid)
    if format != "coo":
        major, minor = (columns, rows) if format == "csc" else (rows, columns)
        order = np.argsort(major, kind="stable")
        rows, columns = rows[order], columns[order]
        first, second = np.searchsorted(major[order], np.arange(grid[format == "csc"] + 1)), minor[order]
    if format == "bsr":
        within = np.indices(block)
        rows, columns = rows[:, None, None] * block[0] + within[0], columns[:, None, None] * block[1] + within[1]
    stored = numbers(rng, rows.shape, dtype)
    index = pick(data, lib.indices)
    arrays = [laid_out(lib, array, name, layout) for array, name in [(stored, dtype), (first, index), (second, index)]]
    values = rounded(lib, summed(shape, rows, columns, stored), dtype)
    present = summed(shape, rows, columns, np.ones(rows.shape)) > 0
    return Case(lib.sparse(format, shape, *arrays), format, dtype, stored, rows, columns, values, present)


def draw_target(data, lib, shape):
    format = pick(data, ("dense", *lib.formats))
    return {"format": format, "blocksize": draw_block(data, shape)} if format == "bsr" else {"format": format}


def places_of(lib, result):
    """The format, and the values with their rows and columns, in the order of storage."""
    if lib.is_dense(result):
        return "dense", result, *np.indices(result.shape)
    format, values, first, second = lib.parts(result)
    assert lib.dtype(first) == lib.dtype(second)
    assert lib.claims_order(result)
    major, minor = lib.numpy(first), lib.numpy(second)
    if format != "coo":
        assert major[0] == 0
        assert len(major) - 1 == result.shape[format == "csc"] // (values.shape[1] if format == "bsr" else 1)
        major = np.repeat(np.arange(len(major) - 1), np.diff(major))
    assert np.all(np.diff(major.astype(np.int64) * 2**31 + minor) > 0), "not canonical"
    if format == "bsr":
        within = np.indices(values.shape[1:])
        return (
            format,
            values,
            major[:, None, None] * values.shape[1] + within[0],
            minor[:, None, None] * values.shape[2] + within[1],
        )
    return (format, values, minor, major) if format == "csc" else (format, values, major, minor)


def check(lib, result, format, dtype, values, present):
    """The result holds exactly the entries that are present, or the blocks that have any."""
    found_format, stored, rows, columns = places_of(lib, result)
    assert (found_format, lib.dtype(stored), tuple(result.shape)) == (format, dtype, values.shape)
    assert tuple(stored.shape) == rows.shape
    np.testing.assert_array_equal(lib.numpy(stored), np.where(present, values, 0)[rows, columns])
    if format != "dense":
        assert present[rows, columns].sum() == present.sum()
        assert (present[rows, columns].any(axis=(1, 2)) if format == "bsr" else present[rows, columns]).all()


def entries_of(case):
    """What `convert` keeps."""
    return case.values != 0 if case.format == "dense" else case.present

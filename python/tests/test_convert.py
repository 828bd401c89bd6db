import numpy as np
import pytest
from cases import (
    LAYOUTS,
    check,
    draw_case,
    draw_entries,
    draw_shape,
    draw_target,
    entries_of,
    generator,
    laid_out,
    numbers,
    pick,
    places_of,
    rounded,
    summed,
)
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sprocket


@given(st.data())
def test_any_format_to_any(lib, data):
    case = draw_case(data, lib)
    transpose = data.draw(st.booleans())
    values, present = (case.values.T, entries_of(case).T) if transpose else (case.values, entries_of(case))
    target = draw_target(data, lib, values.shape)
    result = sprocket.convert(case.given, transpose=transpose, **target)
    check(lib, result, target["format"], case.dtype, values, present)
    # The flags that it now has are believed.
    check(lib, sprocket.convert(result, "dense"), "dense", case.dtype, values, present)


@given(st.data())
def test_types_of_the_result(lib, data):
    case = draw_case(data, lib, dtypes=["float32", "int32", "bool"])
    dtype = pick(data, [name for name in lib.sparse_dtypes if not name.startswith("u")])
    index = pick(data, lib.indices)
    result = sprocket.convert(case.given, "csr", dtype=dtype, index_dtype=np.dtype(index))
    check(lib, result, "csr", dtype, rounded(lib, case.values, dtype), entries_of(case))
    assert lib.dtype(lib.parts(result)[2]) == index
    assert lib.dtype(lib.parts(sprocket.convert(result, transpose=True))[2]) == index


def test_every_dtype_stays(lib):
    values = np.array([[1.0, 0, 1], [0, 0, 1]])
    for dtype in lib.dtypes:
        format = "csr" if dtype in lib.sparse_dtypes else "dense"
        check(lib, sprocket.convert(lib.array(values, dtype), format), format, dtype, values, values != 0)


MERGES = {
    "sum": np.sum,
    "mean": np.mean,
    "min": np.min,
    "max": np.max,
    "first": lambda values: values[0],
    "last": lambda values: values[-1],
}


@given(st.data())
def test_assemble(lib, data):
    rng, shape = generator(data), draw_shape(data)
    duplicates = pick(data, MERGES)
    symmetric, diagonal = data.draw(st.booleans()), pick(data, [None, "drop"])
    shape = (shape[0], shape[0]) if symmetric else shape
    dtypes = [name for name in lib.sparse_dtypes if "complex" not in name or duplicates not in ("min", "max")]
    dtype = "float32" if duplicates == "mean" else pick(data, dtypes)
    rows, columns = draw_entries(data, rng, shape)
    stored = numbers(rng, rows.shape, dtype)

    groups = {}
    for row, column, value in zip(rows, columns, stored, strict=True):
        if row != column or diagonal is None:
            for place in {(row, column), (column, row)} if symmetric else [(row, column)]:
                groups.setdefault(place, []).append(value)
    values, present = np.zeros(shape, stored.dtype), np.zeros(shape, bool)
    for place, group in groups.items():
        values[place], present[place] = MERGES[duplicates](group), True

    layout, target = pick(data, LAYOUTS), draw_target(data, lib, shape)
    indices = [laid_out(lib, array, pick(data, [*lib.indices, "uint8"]), layout) for array in (rows, columns)]
    keywords = {"shape": shape, "duplicates": duplicates, "symmetric": symmetric, "diagonal": diagonal, **target}
    result = sprocket.assemble(*indices, laid_out(lib, stored, dtype, layout), **keywords)
    check(lib, result, target["format"], dtype, rounded(lib, values, dtype), present)
    check(lib, sprocket.assemble(*indices, **keywords), target["format"], "bool", present, present)


@given(st.data())
def test_inverse_and_origins(lib, data):
    case = draw_case(data, lib)
    target = draw_target(data, lib, case.values.shape)
    result, inverse, origins = sprocket.convert(case.given, return_inverse=True, return_origins=True, **target)
    _, _, rows, columns = places_of(lib, result)
    inverse, origins = lib.numpy(inverse), lib.numpy(origins)
    assert (inverse.shape, origins.shape) == (case.stored.shape, rows.shape)

    went = case.stored != 0 if case.format == "dense" != target["format"] else np.ones(case.stored.shape, bool)
    assert np.all(inverse[~went] == -1)
    np.testing.assert_array_equal(rows.ravel()[inverse[went]], case.rows[went])
    np.testing.assert_array_equal(columns.ravel()[inverse[went]], case.columns[went])
    firsts = np.full(origins.size, -1)
    for position in np.flatnonzero(went)[::-1]:
        firsts[inverse.ravel()[position]] = position
    np.testing.assert_array_equal(origins.ravel(), firsts)


@given(st.data())
def test_refresh(lib, data):
    case = draw_case(data, lib)
    target = draw_target(data, lib, case.values.shape[::-1])
    result, refresh = sprocket.convert(case.given, transpose=True, return_refresh=True, **target)
    present = case.present if target["format"] == "dense" == case.format else entries_of(case)
    for layout in (pick(data, LAYOUTS), "plain"):
        stored = numbers(generator(data), case.stored.shape, case.dtype)
        refreshed = refresh(laid_out(lib, stored, case.dtype, layout))
        assert (refreshed is result) == lib.is_mutable
        values = rounded(lib, case.dense_of(stored), case.dtype)
        check(lib, refreshed, target["format"], case.dtype, values.T, present.T)


@given(st.data())
def test_select(lib, data):
    case = draw_case(data, lib)
    rng = generator(data)
    chosen, ids = [], []
    for size in case.values.shape:
        options = [
            rng.integers(0, max(size, 1), size * pick(data, [1, 3, 0])),
            rng.permutation(size) - size,
            rng.random(size) < 0.5,
            slice(None, None, -2),
            slice(1, None, 3),
            None,
        ]
        option = options[pick(data, range(len(options)))]
        ids.append(np.arange(size)[slice(None) if option is None else option])
        chosen.append(pick(data, [lib.array, np.asarray, list])(option) if isinstance(option, np.ndarray) else option)
    values, present = (array[ids[0]][:, ids[1]] for array in (case.values, entries_of(case)))
    target = draw_target(data, lib, values.shape)
    check(lib, sprocket.select(case.given, *chosen, **target), target["format"], case.dtype, values, present)


def test_a_large_assembly_equals_scipys(lib):
    rng = np.random.default_rng(1)
    rows, columns = rng.integers(0, 1500, (2, 300_000), dtype="int32")
    stored = numbers(rng, rows.shape, "float32")
    result = sprocket.assemble(lib.array(rows), lib.array(columns), lib.array(stored, "float32"), shape=(1500, 1500))
    present = summed((1500, 1500), rows, columns, np.ones(rows.shape)) > 0
    check(lib, result, "csr", "float32", summed((1500, 1500), rows, columns, stored), present)


@pytest.mark.only("scipy", "torch", "cupy")
def test_a_shape_beyond_32_bits_widens_the_indices(lib):
    rows, columns = lib.array([1, 0], "int32"), lib.array([5, 7], "int32")
    result = sprocket.assemble(rows, columns, lib.array([1.0, 2.0]), shape=(2, 2**40))
    _, values, offsets, indices = lib.parts(result)
    assert lib.dtype(indices) == "int64"
    assert [lib.numpy(array).tolist() for array in (values, offsets, indices)] == [[2.0, 1.0], [0, 1, 2], [7, 5]]


@pytest.mark.parametrize("family", ["array", "matrix"])
@pytest.mark.parametrize("format", ["csr", "coo", "lil", "dia", "dok"])
def test_scipys_families_stay(format, family):
    dense = np.array([[0.0, 2.0], [3.0, 4.0]])
    result = sprocket.convert(getattr(sparse, f"{format}_{family}")(dense), "csc")
    assert type(result) is getattr(sparse, f"csc_{family}")
    result.check_format()
    np.testing.assert_array_equal((result @ result).toarray(), dense @ dense)


def test_the_false_flag_of_a_dok_matrix_is_not_believed():
    dok = sparse.dok_array((3, 3))
    dok[2, 1], dok[0, 2], dok[0, 0] = 1, 2, 3
    assert sprocket.convert(dok.tocoo(), "csr").data.tolist() == [3, 2, 1]


def test_arrays_that_the_library_cannot_read_are_copied():
    dense = np.arange(6.0).reshape(2, 3)
    askew = np.frombuffer(b" " + dense.tobytes(), offset=1).reshape(2, 3)
    half_aligned = np.arange(13.0)[1:].view(complex).reshape(2, 3)
    for array in [dense.astype(">f8"), askew, half_aligned, dense[::-1, ::-1], np.broadcast_to(dense[0], (4, 3))]:
        np.testing.assert_array_equal(sprocket.convert(array, "csr").toarray(), array)


def test_unused_room_in_a_scipy_matrix_is_ignored():
    a = sparse.csr_array(np.eye(3))
    a.indptr[-1] = 2
    assert sprocket.convert(a, "coo").nnz == 2


@pytest.mark.only("torch")
def test_lazy_views_of_a_tensor_are_resolved(lib):
    a = lib.array([[1 + 2j, 0], [3j, 4]])
    for view in (a.conj(), a.conj().imag, a.mH):
        assert lib.torch.equal(sprocket.convert(view, "csr").to_dense(), view)


@pytest.mark.only("jax")
def test_padding_of_jax_is_ignored(lib):
    dense = np.array([[0, 2], [3, 0]], "float32")
    for kind in (lib.module.BCOO, lib.module.BCSR):
        result = sprocket.convert(kind.fromdense(lib.array(dense), nse=5), "coo")
        check(lib, result, "coo", "float32", dense, dense != 0)
        np.testing.assert_array_equal(result.todense(), dense)

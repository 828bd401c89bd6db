"""A call that resembles an earlier one skips its checks, and must still do what it alone would."""

import gc
import weakref

import numpy as np
import pytest
from cases import check

import sprocket
from sprocket import _arguments


def dense(seed, shape=(6, 8)):
    return (np.random.default_rng(seed).permutation(np.prod(shape)).reshape(shape) - 20.25).astype("float32")


def as_csr(lib, values, offsets, columns):
    arrays = lib.array(values, "float32"), lib.array(offsets, "int32"), lib.array(columns, "int32")
    return lib.sparse("csr", (len(offsets) - 1, 3), *arrays)


def test_a_repeat_reads_its_own_arrays_and_skips_the_checks(lib, monkeypatch):
    for seed in range(3):
        values, scores = dense(seed), dense(seed + 9)
        result = sprocket.prune(lib.array(values), top_k=1, per="row", scores=lib.array(scores), format="csr")
        check(lib, result, "csr", "float32", values, abs(scores) == abs(scores).max(1, keepdims=True))
        if lib.is_mutable:
            monkeypatch.setattr(_arguments, "source_of", None)


def test_arrays_that_were_one_may_differ_next_time(lib):
    values, scores = dense(0, (3, 5)), dense(1, (3, 5))
    a = lib.array(values)
    for given, judged in [(a, values), (lib.array(scores), scores), (a, values)]:
        check(lib, sprocket.prune(a, threshold=12, scores=given), "dense", "float32", values, abs(judged) > 12)


def test_equal_keywords_of_another_type_are_checked(lib):
    a = lib.array(dense(0))
    sprocket.prune(a, top_k=2)
    sprocket.prune(a, n_of_m=(2, 4))
    for keywords in [{"top_k": 2.0}, {"n_of_m": (2.0, 4)}]:
        with pytest.raises(TypeError, match="takes integers"):
            sprocket.prune(a, **keywords)


def test_strides_and_what_is_returned_count(lib):
    values = dense(0, (7, 7))
    for _ in range(2):
        check(lib, sprocket.convert(lib.array(values), "csr"), "csr", "float32", values, values != 0)
        check(lib, sprocket.convert(lib.array(values.T).T, "csr"), "csr", "float32", values, values != 0)
        assert len(sprocket.convert(lib.array(values), "csr", return_inverse=True)) == 2
        assert len(sprocket.convert(lib.array(values), "csr", return_refresh=True)) == 2


def test_contents_that_take_another_way(lib):
    values = dense(0, (4, 3))
    a = sprocket.convert(lib.array(values), "csr")
    for rows in [[0, 1], [2, 3], [-1, 0], [3, 1], [-2, -2]]:
        check(lib, sprocket.select(a, lib.array(rows, "int32")), "csr", "float32", values[rows], values[rows] != 0)
    for rows in [[True, False, False, True], [False, True, False, False], [False] * 4, [True] * 4]:
        check(lib, sprocket.select(a, lib.array(rows)), "csr", "float32", values[rows], values[rows] != 0)
    sprocket.select(a, lib.array([0, 1], "int32"))
    with pytest.raises(ValueError, match="^rows"):
        sprocket.select(a, lib.array([0, 4], "int32"))


@pytest.mark.only("scipy")
def test_flags_and_families_count(lib):
    from scipy import sparse

    ordered = as_csr(lib, [1, 2], [0, 2], [0, 2])
    assert ordered.has_canonical_format
    sprocket.convert(ordered, "csr")
    assert sprocket.convert(as_csr(lib, [1, 2], [0, 2], [2, 0]), "csr").indices.tolist() == [0, 2]
    for kind in (sparse.csr_array, sparse.csr_matrix, sparse.csr_array):
        assert type(sprocket.convert(kind(dense(0)), "csr")) is kind


@pytest.mark.only("torch")
def test_a_gradient_counts(lib):
    a = lib.array(dense(0)).requires_grad_()
    for is_enabled in (False, True, False, True):
        with lib.torch.set_grad_enabled(is_enabled):
            assert sprocket.prune(a, threshold=3).requires_grad == is_enabled


@pytest.mark.only("torch")
def test_a_tensor_that_cannot_be_read_as_it_lies(lib):
    if lib.device != "cpu":
        pytest.skip("only the CPU has tensors that are not aligned")
    values = dense(0) * np.complex64(1j)
    a = lib.array(values)
    unaligned = lib.torch.frombuffer(bytearray(b"x" + values.tobytes()), dtype=a.dtype, offset=1).view(a.shape)
    for given, expected in [(a, values), (a.conj(), values.conj()), (a, values), (unaligned, values), (a, values)]:
        check(lib, sprocket.prune(given, threshold=3), "dense", "complex64", expected, abs(values) > 3)


def test_an_array_that_the_library_never_sees_may_have_any_dtype():
    a, ids = dense(0), np.arange(2)
    for threshold in (3, 11):
        result = sprocket.prune(a, threshold=np.array(threshold, np.longdouble))
        np.testing.assert_array_equal(result, a * (abs(a) > threshold))
        assert sprocket.select(a, np.array([], object)).shape == (0, 8)
        assert sprocket.assemble(ids, ids.copy(), shape=np.array([threshold, 2], object)).shape == (threshold, 2)


def test_no_array_is_kept():
    a, scale = dense(0, (9, 2)), np.ones(2, "float32")
    alive = [weakref.ref(array) for array in (a, scale, sprocket.prune(a, top_k=1, column_scale=scale))]
    del a, scale
    gc.collect()
    assert not any(reference() is not None for reference in alive)

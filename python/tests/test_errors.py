import numpy as np
import pytest
from scipy import sparse

import sprocket
from sprocket import assemble, convert, prune, prune_together, select

REFUSALS = [
    (TypeError, "a must be an array", lambda w: convert([[1]], "csr")),
    (TypeError, "not MaskedArray", lambda w: convert(np.ma.array([[1]]), "csr")),
    (TypeError, "a has the dtype", lambda w: convert(np.array([["x"]]), "csr")),
    (ValueError, "format must be one of", lambda w: convert(w, "ell")),
    (ValueError, "two dimensions", lambda w: convert(w[0], "csr")),
    (ValueError, "blocksize is given", lambda w: convert(w, "csr", blocksize=(2, 2))),
    (TypeError, "dtype must be one of", lambda w: convert(w, "csr", dtype="no such")),
    (TypeError, "index_dtype must be one of", lambda w: convert(w, "csr", index_dtype=np.int16)),
    (ValueError, "index_dtype is given", lambda w: convert(w, "dense", index_dtype=np.int32)),
    (TypeError, "imaginary", lambda w: convert(w * 1j, "csr", dtype="float32")),
    (ValueError, "columns at position 1 is 9, outside", lambda w: assemble([0, 1], [0, 9], w[0, :2], shape=(2, 2))),
    (ValueError, "rows at position 0 is -1, outside", lambda w: assemble([-1, 1], [0, 1], w[0, :2], shape=(2, 2))),
    (ValueError, "values must have the shape", lambda w: assemble([0, 1], [0, 1], w[0], shape=(2, 2))),
    (TypeError, "rows must hold integers", lambda w: assemble(w[0], w[0], shape=(9, 9))),
    (ValueError, "shape must be at least 0", lambda w: assemble([], [], shape=(-1, 2))),
    (TypeError, "shape must be a pair", lambda w: assemble([], [], shape=3)),
    (OverflowError, "shape must be at most", lambda w: assemble([], [], shape=(1, 2**64))),
    (OverflowError, "index_dtype is too narrow", lambda w: assemble([], [], shape=(1, 2**40), index_dtype="int32")),
    (ValueError, "duplicates must be one of", lambda w: assemble([], [], shape=(1, 1), duplicates="any")),
    (ValueError, "duplicates compares", lambda w: assemble([0], [0], [1j], shape=(1, 1), duplicates="max")),
    (ValueError, "symmetric needs a square", lambda w: assemble([], [], shape=(1, 2), symmetric=True)),
    (ValueError, r"\brows\b", lambda w: select(w, rows=[4])),
    (ValueError, r"\bcolumns\b", lambda w: select(convert(w, "csr"), columns=[-1, -5])),
    (ValueError, "rows is a mask", lambda w: select(w, rows=[True])),
    (TypeError, "prune needs one of", lambda w: prune(w)),
    (ValueError, "threshold and top_k", lambda w: prune(w, threshold=1, top_k=1)),
    (ValueError, "threshold is NaN", lambda w: prune(w, threshold=np.nan)),
    (TypeError, "threshold must be a real number", lambda w: prune(w, threshold="1")),
    (ValueError, "sparsity must be between 0 and 1", lambda w: prune(w, sparsity=50)),
    (TypeError, "top_k takes integers", lambda w: prune(w, top_k=1.5)),
    (ValueError, "n_of_m needs", lambda w: prune(w, n_of_m=(4, 2))),
    (ValueError, "per is given", lambda w: prune(w, threshold=1, per="row")),
    (ValueError, "with relative, per must be", lambda w: prune(w, relative=0.5, per="matrix")),
    (ValueError, "band must not end below", lambda w: prune(w, band=(1, 0))),
    (ValueError, "mask must have the shape", lambda w: prune(w, mask=w[0] > 0)),
    (ValueError, "scores must have the shape", lambda w: prune(w, top_k=1, scores=w[0])),
    (ValueError, "column_scale must have the shape", lambda w: prune(w, top_k=1, column_scale=w)),
    (ValueError, "need one of", lambda w: prune(w, band=(0, 1), scores=w)),
    (ValueError, "needs n_of_m", lambda w: prune(w, top_k=2, format="2:4")),
    (ValueError, "reshape it", lambda w: prune(w[None], top_k=2, format="csr")),
    (TypeError, "needs sparsity or top_k", lambda w: prune_together([w])),
    (TypeError, "not one array", lambda w: prune_together(w, top_k=1)),
    (ValueError, "twice", lambda w: prune_together([w, w], top_k=1, inplace=True)),
    (ValueError, "values must have the shape", lambda w: convert(w, "csr", return_refresh=True)[1](w[0])),
    (TypeError, "does not fit", lambda w: convert(w, "csr", return_refresh=True)[1](w * 1j)),
]


@pytest.mark.parametrize(("error", "words", "call"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_a_refusal_names_its_cause(lib, error, words, call):
    with pytest.raises(error, match=words) as caught:
        call(lib.array(np.arange(16).reshape(4, 4), "float32"))
    assert not any(word in str(caught.value) for word in ("SPROCKET", "source.", "rule.", "target."))


def test_what_a_library_lacks_is_refused(lib):
    w = lib.array(np.ones((4, 4)), "float32")
    for format in {"csc", "bsr"} - set(lib.formats):
        with pytest.raises(ValueError, match="does not have"):
            convert(w, format)
    for dtype in set(lib.dtypes) - set(lib.sparse_dtypes):
        with pytest.raises(TypeError, match="cannot hold"):
            convert(lib.array(np.ones((4, 4)), dtype), "csr")
    with pytest.raises(ValueError, match="blocksize|does not have"):
        convert(w, "bsr", blocksize=(3, 3))


def test_a_damaged_matrix_is_refused():
    for name, damaged, words in [
        ("indices", [0, 7, 2], "the column index at position 1 is 7"),
        ("indptr", [0, 2, 1, 3], "offsets at position"),
        ("indptr", [0, 1, 3], "do not fit"),
        ("data", [1.0], "do not fit"),
    ]:
        a = sparse.csr_array((np.ones(3), [0, 1, 2], [0, 1, 2, 3]))
        setattr(a, name, np.array(damaged))
        with pytest.raises(ValueError, match=words):
            convert(a, "csc")


def test_a_refusal_changes_nothing():
    first, second = np.ones((2, 2)), np.ones((2, 2))
    second.flags.writeable = False
    with pytest.raises(ValueError, match="out is read-only"):
        prune(first, top_k=1, out=second)
    with pytest.raises(ValueError, match=r"tensors\[1\] is read-only"):
        prune_together([first, second], top_k=1, inplace=True)
    assert first.all() and second.all()


def test_a_refresh_follows_its_matrix():
    matrix, refresh = assemble([0, 1], [0, 1], [1.0, 0.0], shape=(2, 2), return_refresh=True)
    matrix.data = matrix.data.copy()
    assert refresh([5, 0]).data.tolist() == [5, 0]
    matrix.eliminate_zeros()
    with pytest.raises(ValueError, match="cannot be refreshed"):
        refresh([1.0, 2.0])


def test_too_much_memory_is_a_memory_error(lib):
    if not lib.is_mutable:
        pytest.skip("JAX tries for many seconds")
    with pytest.raises(MemoryError):
        assemble([0], [0], lib.array([1.0]), shape=(2**25, 2**25), format="dense")


@pytest.mark.only("torch")
def test_tensors_that_are_refused(lib):
    torch, w = lib.torch, lib.array(np.ones((4, 4)))
    for error, words, call in [
        (ValueError, "two sparse dimensions", lambda: convert(w.to_sparse(1), "csr")),
        (TypeError, "layout", lambda: convert(w.to_sparse_bsc((2, 2)), "csr")),
        (ValueError, "on meta", lambda: convert(w.to("meta"), "csr")),
        (ValueError, "index_dtype must be int64", lambda: convert(w, "coo", index_dtype=torch.int32)),
        (TypeError, "mask belongs to PyTorch", lambda: prune(np.ones((4, 4)), mask=w > 0)),
        (ValueError, "share their memory", lambda: prune(w, top_k=1, out=w[0].expand(4, 4))),
    ]:
        with pytest.raises(error, match=words):
            call()


@pytest.mark.only("jax")
def test_jax_is_refused_inside_jit_and_in_place(lib):
    w = lib.array(np.ones((4, 4)), "float32")
    with pytest.raises(TypeError, match="outside jax.jit"):
        lib.jax.jit(lambda x: prune(x, top_k=1))(w)
    with pytest.raises(TypeError, match="outside jax.jit"):
        lib.jax.jit(lambda: prune(w, top_k=1))()
    with pytest.raises(TypeError, match="immutable"):
        prune(w, top_k=1, out=w)
    with pytest.raises(TypeError, match="jax_enable_x64"):
        convert(w, "csr", index_dtype="int64")
    with pytest.raises(OverflowError, match="jax_enable_x64"):
        select(w, rows=[2**32])


def test_a_gpu_of_another_build_is_refused():
    from sprocket._frameworks.scipy import SciPy

    with pytest.raises(ValueError, match="was built without"):
        SciPy(0, "amd" if sprocket.backend == "cuda" else "cuda")

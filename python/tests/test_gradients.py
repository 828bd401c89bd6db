import numpy as np
import pytest

import sprocket

pytestmark = pytest.mark.only("torch")

ROWS, COLUMNS = [3, 0, 1, 0, 2, 3, 1, 0, 2], [1, 2, 1, 2, 0, 1, 3, 2, 2]
TARGETS = [{"format": "dense"}, {"format": "coo"}, {"format": "csr"}, {"format": "csc"}]
TARGETS.append({"format": "bsr", "blocksize": (2, 2)})


def leaf(lib, *shape, dtype="float64"):
    return lib.array(np.random.default_rng(3).normal(size=shape), dtype).requires_grad_()


def gradcheck(lib, function, x):
    assert lib.torch.autograd.gradcheck(lambda x: function(x).to_dense(), x, nondet_tol=1e-12)


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target["format"])
def test_each_function_to_each_format(lib, target):
    gradcheck(lib, lambda w: sprocket.convert(w.T, transpose=True, **target), leaf(lib, 4, 6))
    gradcheck(lib, lambda w: sprocket.prune(w, top_k=2, per="row", **target), leaf(lib, 4, 6))
    gradcheck(lib, lambda w: sprocket.select(w, [3, 0, 3, 1], [2, 2], **target), leaf(lib, 4, 6))
    gradcheck(lib, lambda v: sprocket.assemble(ROWS, COLUMNS, v, shape=(4, 4), **target), leaf(lib, 9))


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("duplicates", ["sum", "mean", "min", "max", "first", "last"])
def test_each_merge(lib, duplicates, symmetric):
    keywords = {"shape": (4, 4), "duplicates": duplicates, "symmetric": symmetric, "diagonal": "drop"}
    gradcheck(lib, lambda v: sprocket.assemble(ROWS, COLUMNS, v, **keywords), leaf(lib, 9))


@pytest.mark.parametrize("target", TARGETS[1:], ids=lambda target: target["format"])
def test_from_each_sparse_format(lib, target):
    def chain(values):
        return sprocket.prune(sprocket.assemble(ROWS, COLUMNS, values, shape=(4, 4), **target), top_k=3, format="csr")

    gradcheck(lib, chain, leaf(lib, 9))


def test_from_coo_with_duplicates(lib):
    indices = lib.array([ROWS, COLUMNS])
    gradcheck(lib, lambda v: sprocket.convert(lib.torch.sparse_coo_tensor(indices, v, (4, 4)), "csr"), leaf(lib, 9))


def test_complex_values_batches_and_joint_rankings(lib):
    gradcheck(lib, lambda w: sprocket.prune(w, sparsity=0.5, format="coo"), leaf(lib, 3, 4, dtype="complex128"))
    gradcheck(lib, lambda w: sprocket.prune(w, sparsity=0.5), leaf(lib, 2, 3, 4))
    gradcheck(lib, lambda w: sprocket.prune_together([w, 2 * w[0]], sparsity=0.5)[1], leaf(lib, 3, 4))
    assert lib.torch.autograd.gradgradcheck(lambda w: sprocket.prune(w, top_k=5) ** 2, leaf(lib, 3, 4))


def test_through_a_product_and_a_cast(lib):
    w, x = leaf(lib, 4, 6), lib.array(np.arange(12).reshape(6, 2), "float32")
    lib.torch.sparse.mm(sprocket.prune(w, top_k=7, format="csr", dtype="float32"), x).sum().backward()
    assert lib.torch.equal(w.grad, sprocket.prune(w, top_k=7, format="mask") * x.sum(1).double())


def test_the_gradient_of_a_vast_matrix_is_never_dense(lib):
    values = leaf(lib, 9)
    sprocket.assemble(ROWS, COLUMNS, values, shape=(10**6, 10**6)).values().sum().backward()
    assert values.grad.tolist() == [1] * 9


def test_a_gradient_is_never_lost_in_silence(lib):
    w = leaf(lib, 4, 4)
    with pytest.raises(ValueError, match="out does not carry"):
        sprocket.prune(w, top_k=1, out=lib.torch.empty_like(w))
    product = w * 2
    with pytest.raises(ValueError, match="cannot be changed in place"):
        sprocket.prune(product, top_k=1, out=product)
    loss = (w * w).sum()
    sprocket.prune(w, top_k=1, out=w)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()

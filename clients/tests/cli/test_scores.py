"""Scores, scales and masks from files, masks as results, and layers that are pruned in strips."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from models import read_model, write_tensors
from support import assert_same_entries, canonical, largest_in_rows, load, market, sample, save, subset

RANDOM = np.random.default_rng(2)
A = sample()
SCORES = RANDOM.normal(size=A.shape) * (RANDOM.random(A.shape) < 0.8)
MASK = RANDOM.random(A.shape) < 0.6
STORED = {
    "c.npy": np.ascontiguousarray,
    "fortran.npy": np.asfortranarray,
    "csc.npz": sp.csc_matrix,
    "coo.mtx": sp.coo_matrix,
}


def best(scores, count, among=True):
    """Where the `count` greatest scores are, of those that take part. Ties keep the earlier one."""
    among = np.broadcast_to(among, scores.shape)
    places = np.flatnonzero(among)
    kept = np.zeros(scores.size, bool)
    kept[places[np.argsort(-scores[among], kind="stable")[:count]]] = True
    return kept.reshape(scores.shape)


@pytest.mark.parametrize("given", STORED)
@pytest.mark.parametrize("name", STORED)
def test_scores_and_a_mask_meet_the_entries_by_position(sprocket, name, given):
    save("scores-" + given, STORED[given](SCORES))
    save("mask-" + given, STORED[given](-0.5 * MASK))
    flags = ["--top-k=9", "--by=value", f"--scores=scores-{given}", f"--mask=mask-{given}"]
    kept = best(SCORES, 9, MASK if name.endswith(".npy") else MASK & (A != 0))
    sprocket("prune", save(name, STORED[name](A)), "out.npy", *flags)
    np.testing.assert_array_equal(load("out.npy"), A * kept)
    sprocket("prune", name, "out.npy", *flags, "--to=mask", "--transpose")
    assert (load("out.npy").dtype, load("out.npy").tolist()) == (bool, kept.T.tolist())


def test_duplicate_scores_are_summed(sprocket):
    scores = market("coordinate real general", "1 2 3", "1 2 2", "1 1 3", "1 2 2")
    sprocket("prune", save("in.npy", np.array([[5.0, 1]])), "out.npy", "--top-k=1", "--scores", scores)
    assert load("out.npy").tolist() == [[0, 1]]


@pytest.mark.parametrize("name", ["c.npy", "csc.npz"])
def test_a_mask_needs_no_rule_and_may_be_a_pattern(sprocket, name):
    sprocket(
        "prune", save("m.npy", np.ones(A.shape)), "mask.mtx", "--mask", save("m.npz", sp.csr_matrix(MASK)), "--to=mask"
    )
    assert "coordinate pattern" in Path("mask.mtx").read_text()
    sprocket("prune", save(name, STORED[name](A)), "out.npz", "--mask=mask.mtx")
    assert_same_entries(load("out.npz"), subset(canonical(A), MASK[A != 0]))


def test_the_mask_of_a_band_includes_the_zeros_of_a_dense_matrix(sprocket):
    sprocket("prune", save("in.npy", sample(np.complex64)), "out.npy", "--band=0:", "--to=mask", "--dtype=float32")
    assert (load("out.npy").dtype, load("out.npy").tolist()) == (np.float32, np.triu(np.ones(A.shape)).tolist())


@pytest.mark.parametrize("name", ["fortran.npy", "csc.npz"])
def test_scales_weigh_the_rows_and_the_columns(sprocket, name):
    rows, columns = RANDOM.random((6, 1)), np.arange(12, dtype=np.int16) % 5 + 1
    flags = ["--row-scale", save("rows.mtx", rows), "--column-scale", save("columns.npy", columns)]
    sprocket("prune", save(name, STORED[name](A)), "out.npy", "--threshold=0.7", *flags)
    np.testing.assert_array_equal(load("out.npy"), A * (abs(A) * columns * rows > 0.7))
    sprocket("prune", name, "out.npy", "--top-k=2", "--per=row", *flags[2:])
    np.testing.assert_array_equal(load("out.npy"), A * (largest_in_rows(A * columns, 2) != 0))


def test_a_threshold_is_rounded_to_the_type_of_the_scores(sprocket):
    scores = save("scores.npy", np.float32([[0.1, 0.11]]))
    sprocket("prune", save("in.npy", np.ones((1, 2))), "out.npy", "--threshold=0.1", "--scores", scores)
    assert load("out.npy").tolist() == [[0, 1]]


@pytest.mark.parametrize("shape", [(0, 3), (2, 3)])
@pytest.mark.parametrize("name", ["c.npy", "csc.npz"])
def test_a_matrix_without_entries_takes_arrays_too(sprocket, name, shape):
    ones, rows = save("ones.npy", np.ones(shape)), save("rows.npy", np.ones(shape[0]))
    save(name, STORED[name](np.zeros(shape)))
    sprocket("prune", name, "out.npz", "--top-k=1", "--scores", ones, "--mask", ones, "--row-scale", rows)
    assert (load("out.npz").shape, load("out.npz").nnz) == (shape, 0)


@pytest.mark.parametrize(("flags", "block"), [([], (2, 3)), (["--transpose"], (3, 2)), (["--block=1x1"], (1, 1))])
def test_bsr_has_the_blocks_that_were_pruned(sprocket, flags, block):
    sprocket("prune", save("in.npy", A), "out.npz", "--top-k=2", "--prune-block=2x3", "--to=bsr", *flags)
    assert load("out.npz").blocksize == block


@pytest.mark.parametrize(
    ("flag", "given", "cause"),
    [
        ("--scores", A.T, "given.npy: --scores takes the matrix's shape, 6 x 12, and not 12 x 6"),
        ("--mask", np.ones(72), "only two dimensions"),
        ("--row-scale", np.ones(12), "--row-scale takes a vector of 6 factors, and not 1 x 12"),
        ("--column-scale", np.ones((3, 4)), "takes a vector of 12 factors, and not 3 x 4"),
        ("--row-scale", np.ones(6, complex), "takes real factors"),
        ("--row-scale", 1 - np.arange(6), "factor 3 (counted from 1) is -1"),
        ("--row-scale", np.full(6, np.nan), "factor 1 (counted from 1) is nan"),
        ("--row-scale", sp.csr_matrix(np.ones((1, 6))), "takes a dense vector"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_array_that_does_not_fit_is_refused(sprocket, flag, given, cause):
    name = save("given.npz" if sp.issparse(given) else "given.npy", given)
    assert cause in sprocket.refuses("prune", save("in.npy", A), "out.npy", "--top-k=1", flag, name)


def test_a_model_takes_arrays_by_the_names_of_its_tensors(sprocket):
    write_tensors({"a": ("F16", np.float16([[1, 2], [3, 4]])), "b": ("F32", np.float32([[5, 6]]))})
    write_tensors(
        {"b": ("F64", np.float64([[1 + 1e-12, 0]])), "a": ("F32", np.float32([[1, 0], [2, 0]]))}, "s.safetensors"
    )
    write_tensors({"a": ("F32", np.float32([3, 1]))}, "norms.safetensors")
    prune = ["prune", "in.safetensors", "out.safetensors"]

    def pruned(*flags):
        sprocket(*prune, *flags)
        return [a.tolist() for a in read_model("out.safetensors")[1].values()]

    assert pruned("--top-k=2", "--together", "--scores=s.safetensors") == [[[0, 0], [3, 0]], [[5, 0]]]
    wanda = ["--sparsity=0.5", "--per=row", "--column-scale=norms.safetensors"]
    assert pruned(*wanda, "--skip=b") == [[[1, 0], [3, 0]], [[5, 6]]]
    assert "norms.safetensors: the tensor 'b' is not in the file" in sprocket.refuses(*prune, *wanda)
    message = sprocket.refuses(*prune, "--mask=s.safetensors", "--top-k=1", "--row-scale=s.safetensors")
    assert "s.safetensors: a: --row-scale takes a vector of 2" in message


# Large enough for three strips, and with few distinct values, so that ties cross from one strip to the next.
LAYER = {
    "w": np.float16(RANDOM.integers(-20, 20, (451, 442))),
    "scores": np.float32(RANDOM.integers(-50, 50, (451, 442))),
    "mask": RANDOM.random((451, 442)) < 0.7,
    "rows": np.float32(RANDOM.integers(1, 4, 451)),
    "columns": np.float32(RANDOM.integers(1, 4, 442)),
}


@pytest.mark.parametrize(
    "flags",
    [
        "--sparsity=0.5 --per=column",
        "--sparsity=0.5 --diagonal=keep",
        "--sparsity=0.5 --diagonal=keep --band=-300:7 --mask=mask.? --to=mask",
        "--top-k=0 --diagonal=keep",
        "--top-k=9000 --by=smallest_value --diagonal=drop --scores=scores.? --row-scale=rows.?",
        "--top-k=9000 --scores=mask.? --band=:0",
        "--top-k=5 --per=column --band=-9: --diagonal=keep --row-scale=rows.? --column-scale=columns.?",
        "--top-k=5 --per=column --prune-block=4x5 --to=mask",
        "--sparsity=0.3 --prune-block=7x3 --diagonal=keep",
        "--relative=0.9 --per=column --mask=mask.?",
        "--n-of-m=2:4 --column-scale=columns.? --band=200:",
        "--band=-200:-100 --diagonal=keep --to=mask",
        "--diagonal=drop",
    ],
)
def test_a_layer_in_strips_is_pruned_as_the_same_matrix_is_whole(sprocket, flags):
    for name, a in LAYER.items():
        save(f"{name}.npy", a)
        write_tensors({"w": ({"e": "F16", "f": "F32", "?": "BOOL"}[a.dtype.char], a)}, f"{name}.safetensors")
    for kind in ("npy", "safetensors"):
        sprocket("prune", f"w.{kind}", f"out.{kind}", *flags.replace("?", kind).split())
    np.testing.assert_array_equal(read_model("out.safetensors")[1]["w"], load("out.npy"))


def test_strips_and_whole_layers_are_ranked_together(sprocket):
    layers = [LAYER["w"], np.float16(LAYER["scores"][:5, :9]), LAYER["w"].T.copy()]
    write_tensors({str(i): ("F16", a) for i, a in enumerate(layers)})
    sprocket("prune", "in.safetensors", "out.safetensors", "--top-k=70000", "--diagonal=keep", "--together")
    before = np.concatenate([a.ravel() for a in layers])
    on_diagonal = np.concatenate([np.eye(*a.shape, dtype=bool).ravel() for a in layers])
    after = np.concatenate([a.ravel() for a in read_model("out.safetensors")[1].values()])
    np.testing.assert_array_equal(after, before * (on_diagonal | best(abs(before), 70000, ~on_diagonal)))

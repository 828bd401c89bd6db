"""The tensors of a .safetensors file."""

import json
from pathlib import Path

import numpy as np
import pytest
from models import from_bfloat16, read_model, to_bfloat16, write_file, write_tensors
from support import largest_in_rows, load, sample, save, two_of_four, with_sparsity

MODEL = {
    "embed.weight": ("F32", sample(np.float32, (5, 8))),
    "mlp.weight": ("F16", np.float16(np.arange(48).reshape(4, 12) % 5 - 2)),
    "mlp.bias": ("F32", np.float32([1, 2, 3, 4])),
    "attention.weight": ("BF16", to_bfloat16(sample() + 0.1)),
    "head.weight": ("F64", sample()),
    "convolution": ("F32", np.ones((1, 2, 4), np.float32)),
    "positions": ("I64", np.arange(8).reshape(2, 4)),
    "quantised": ("F8_E4M3", np.uint8([[1, 2, 3, 4]])),
    "exponents": ("F8_E8M0", np.uint8([[1, 2]])),
    "empty": ("F32", np.ones((0, 4), np.float32)),
    "step": ("I64", np.array(7)),
}
WEIGHTS = [name for name in MODEL if name.endswith(".weight")]


def write_model(tensors=MODEL, name="in.safetensors"):
    return write_tensors(tensors, name)


@pytest.mark.parametrize(
    ("flags", "rule", "pruned"),
    [
        ("--n-of-m 2:4", two_of_four, WEIGHTS),
        ("--sparsity 0.7", lambda a: with_sparsity(a, 0.7), WEIGHTS),
        ("--sparsity 0.75 --per row", lambda a: largest_in_rows(a, a.shape[1] // 4), WEIGHTS),
        ("--percent 50", lambda a: with_sparsity(a, 1 - np.count_nonzero(a) // 2 / a.size), WEIGHTS),
        ("--threshold 1", lambda a: np.where(abs(a) > 1, a, 0), WEIGHTS),
        ("--n-of-m 2:4 --skip embed* --skip head.weight", two_of_four, ["mlp.weight", "attention.weight"]),
        ("--n-of-m 2:4 --only mlp.* --only [ah]* --skip at*", two_of_four, ["mlp.weight", "head.weight"]),
    ],
)
def test_the_chosen_floating_matrices_are_pruned_and_all_else_is_copied(sprocket, flags, rule, pruned):
    header, before = read_model(write_model())
    sprocket("prune", *flags.split(), "in.safetensors", "in.safetensors")
    new_header, after = read_model("in.safetensors")
    assert new_header == header
    for name, a in before.items():
        np.testing.assert_array_equal(after[name], rule(a) if name in pruned else a, name)


@pytest.mark.parametrize("share", [0, 0.5, 0.7, 0.9, 1])
@pytest.mark.parametrize("names", [WEIGHTS, WEIGHTS[:3], WEIGHTS[1:2], WEIGHTS[2:3]], ids=len)
def test_together_is_one_ranking_whose_ties_go_to_the_earlier_tensor(sprocket, names, share):
    _, before = read_model(write_model(MODEL | {"twin": MODEL[names[-1]]}))
    names = [*names, "twin"]
    flags = [f"--only={name}" for name in [*names, "empty"]]
    sprocket("prune", "in.safetensors", "out.safetensors", "--together", "--sparsity", share, *flags)
    before, after = (
        np.concatenate([tensors[name].ravel() for name in names], dtype=float)
        for tensors in (before, read_model("out.safetensors")[1])
    )
    np.testing.assert_array_equal(after, with_sparsity(before, share))


def test_together_ranks_blocks(sprocket):
    name = write_model({"a": ("F16", np.float16([[3, 4, 1, 1]])), "b": ("F16", np.float16([[0, 6, 4, 2]]))})
    sprocket("prune", name, name, "--together", "--top-k=2", "--prune-block=1x2")
    assert [a.tolist() for a in read_model(name)[1].values()] == [[[3, 4, 0, 0]], [[0, 6, 0, 0]]]


@pytest.mark.parametrize(
    "flags",
    [
        "--n-of-m=2:4",
        "--n-of-m=2:4 --dtype=float8_e4m3fn",
        "--sparsity=0.5",
        "--sparsity=0.5 --together",
        "--sparsity=0.1 --per=column",
        "--sparsity=0.1 --diagonal=keep",
        "--sparsity=0.1 --diagonal=keep --together",
    ],
)
def test_half_precision_takes_under_three_times_the_largest_tensor(sprocket, flags):
    arguments = ["prune", "in.safetensors", "out.safetensors", "--device=cpu", *flags.split()]
    write_model()
    idle = sprocket.peak_memory(*arguments)
    a = np.tile(np.float16(np.random.default_rng(0).normal(size=(16, 2048))), (128, 1))
    write_model({"a": ("F16", a)})
    assert sprocket.peak_memory(*arguments) - idle < 3 * a.nbytes


@pytest.mark.parametrize("together", [[], ["--together"]])
def test_a_cast_changes_just_the_pruned_tensors_and_leaves_all_aligned(sprocket, together):
    odd = {"odd": ("F32", np.float32([[1, 3, -2]]))}
    sprocket("prune", write_model(odd | MODEL), "plain.safetensors", "--sparsity=0.5", *together)
    sprocket("prune", "in.safetensors", "out.safetensors", "--sparsity=0.5", "--dtype=float16", *together)
    header, after = read_model("out.safetensors")
    entries = json.loads(header[8:])
    assert entries.pop("__metadata__") == {"format": "pt"}
    for name, a in read_model("plain.safetensors")[1].items():
        expected = np.float16(a) if name in [*WEIGHTS, "odd", "empty"] else a
        assert (after[name].dtype, after[name].tolist()) == (expected.dtype, expected.tolist())
        assert (len(header) + entries[name]["data_offsets"][0]) % expected.itemsize == 0


@pytest.mark.parametrize(
    ("out", "dtype", "line"),
    [
        *(
            (f"out.{kind}", "int8", "int8 left 2 of 4 non-zero values, and 25.4")
            for kind in ("safetensors", "npy", "npz")
        ),
        ("out.safetensors", "float8_e4m3fn", "and made some infinite or NaN"),
        ("out.safetensors", "float64", None),
        ("out.npz", "float64", None),
    ],
)
def test_the_report_says_what_a_cast_lost(sprocket, out, dtype, line):
    write_model({"w": ("F32", np.array([[500, 1, 2, 3], [1e-4, 1e-4, 5e-4, 5e-4]], "f4"))})
    one = [] if out == "out.safetensors" else ["--tensor", "w"]
    report = sprocket("prune", "in.safetensors", out, "--n-of-m", "2:4", "--dtype", dtype, *one)
    assert line in report if line else "cast" not in report


def test_scores_may_be_one_tensor_of_several(sprocket):
    write_model({"a": ("F32", np.array([[1, 2]], "f4")), "b": ("F32", np.array([[2, 1]], "f4"))})
    save("w.npy", np.array([[5.0, 6.0]]))
    sprocket("prune", "w.npy", "out.npy", "--top-k", 1, "--scores", "in.safetensors", "--tensor", "b")
    assert load("out.npy").tolist() == [[5, 0]]


def test_masks_do_not_replace_their_model(sprocket):
    write_model()
    assert "another name" in sprocket.refuses(
        "prune", "in.safetensors", "./in.safetensors", "--top-k", 2, "--to", "mask", status=2
    )


def test_the_masks_of_a_model_prune_it_again(sprocket):
    sprocket("prune", write_model(), "masks.safetensors", "--n-of-m=2:4", "--to=mask")
    masks = read_model("masks.safetensors")[1]
    assert sorted(masks) == sorted([*WEIGHTS, "empty"])
    assert all(mask.dtype == bool and (mask.reshape(-1, 4).sum(1) == 2).all() for mask in masks.values())
    sprocket("prune", "in.safetensors", "out.safetensors", "--mask=masks.safetensors")
    before, after = read_model("in.safetensors")[1], read_model("out.safetensors")[1]
    assert all(after[name].tolist() == two_of_four(before[name]).tolist() for name in WEIGHTS)


def float8_values(dtype):
    """What each of the 256 bytes stands for."""
    bits = np.arange(256)
    if dtype == "F8_E5M2":
        return (bits << 8).astype(np.uint16).view(np.float16).astype(float)
    exponent, fraction = bits >> 3 & 15, bits & 7
    magnitudes = np.where(exponent == 0, fraction * 2.0**-9, (8 + fraction) * 2.0 ** (exponent - 10))
    return np.where(bits & 127 == 127, np.nan, np.where(bits < 128, magnitudes, -magnitudes))


@pytest.mark.parametrize(("dtype", "name"), [("F8_E4M3", "float8_e4m3fn"), ("F8_E5M2", "float8_e5m2")])
def test_every_float8_is_read_and_a_cast_takes_the_nearest(sprocket, dtype, name):
    values = float8_values(dtype)
    write_model({"w": (dtype, np.arange(256, dtype=np.uint8)[None])})
    sprocket("convert", "in.safetensors", "out.mtx")
    np.testing.assert_array_equal(load("out.mtx"), [values])
    assert (
        f"no {name}, so the values are written as float32" in sprocket.run("convert", "in.safetensors", "o.npy").stderr
    )
    np.testing.assert_array_equal(load("o.npy"), [values])

    finite = np.flatnonzero(np.isfinite(values))
    sprocket("convert", save("in.npy", 1.01 * values[None, finite]), "out.safetensors", "--dtype", name)
    header, tensors = read_model("out.safetensors")
    assert (json.loads(header[8:])["matrix"]["dtype"], tensors["matrix"].tolist()) == (dtype, [finite.tolist()])


def test_a_threshold_is_rounded_to_float8(sprocket):
    name = write_model({"w": ("F8_E4M3", np.uint8([[0x7C, 0x7D, 0x7E]]))})
    sprocket("prune", name, "out.mtx", "--threshold", 410)
    assert load("out.mtx").toarray().tolist() == [[0, 0, 448]]


def test_the_report_names_each_matrix(sprocket):
    report = sprocket("prune", write_model(), "out.safetensors", "--top-k", 19)
    assert "mlp.weight: 38 -> 19 (50% kept)\n" in report
    assert "quantised: copied, as its dtype is F8_E4M3\n" in report
    assert "wrote out.safetensors: 5 tensors pruned, 6 copied\n" in report


def test_a_threshold_is_rounded_to_bfloat16(sprocket):
    nearest = int(to_bfloat16(0.1)) + 1
    name = write_model({"w": ("BF16", np.uint16([[nearest, nearest + 1]]))})
    sprocket("prune", name, name, "--threshold", 0.1)
    assert read_model(name)[1]["w"].tolist() == [[0, 0.1005859375]]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--skip embed", "--skip 'embed' matches no tensor"), ("--only *.bias", "there is nothing to prune")],
)
def test_a_pattern_that_misses_is_refused_but_in_a_shard(sprocket, flags, cause):
    assert cause in sprocket.refuses("prune", write_model(), "out.safetensors", "--top-k=1", *flags.split())
    shard = write_model(name="model-00001-of-00002.safetensors")
    assert "wrote" in sprocket("prune", shard, "out.safetensors", "--top-k=1", *flags.split())


def test_a_failed_write_leaves_the_model_whole(sprocket):
    name = write_model()
    message = sprocket.runs_out_of_room(Path(name).stat().st_size - 100, "prune", name, name, "--top-k=1")
    assert "File too large" in message


def test_memory_does_not_follow_the_file(sprocket):
    small = sprocket.peak_memory("prune", write_model(), "out.safetensors", "--n-of-m", "2:4")
    write_model(MODEL | {"table": ("I64", np.zeros(2**23, np.int64))})
    assert sprocket.peak_memory("prune", "in.safetensors", "out.safetensors", "--n-of-m", "2:4") < small + 2**24


def test_info_lists_the_tensors(sprocket):
    info = sprocket.info(write_model(), "--only", "mlp*")
    assert info == {
        "tensors": [
            {"name": "mlp.weight", "dtype": "F16", "shape": [4, 12], "bytes": 96, "prunable": True},
            {"name": "mlp.bias", "dtype": "F32", "shape": [4], "bytes": 16, "prunable": False},
        ],
        "metadata": {"format": "pt"},
    }
    assert [line.split()[0] for line in sprocket("info", "in.safetensors").splitlines()] == [*MODEL, "11"]
    assert sprocket.info("in.safetensors", "--tensor", "mlp.weight")["nnz"] == 38


@pytest.mark.parametrize("out", ["out.npy", "out.npz"])
def test_one_tensor_is_taken_out_as_a_matrix(sprocket, out):
    result = sprocket.run("convert", write_model(), out, "--tensor", "attention.weight")
    assert "bfloat16, so the values are written as float32" in result.stderr
    assert (load(out) != from_bfloat16(MODEL["attention.weight"][1])).sum() == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "holds 11 tensors; name one with --tensor"),
        (["--tensor=mlp"], "'mlp' is not in the file"),
        (["--tensor=mlp.bias"], "only two dimensions"),
        (["--tensor=exponents"], "no type for the dtype 'F8_E8M0'"),
    ],
)
def test_a_tensor_that_cannot_be_taken_out_is_refused(sprocket, flags, cause):
    assert cause in sprocket.refuses("convert", write_model(), "out.npy", *flags)


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_is_written_as_one_tensor(sprocket, order):
    sprocket("convert", save("in.npy", np.array(sample(), order=order)), "out.safetensors", "--tensor", "w")
    header, tensors = read_model("out.safetensors")
    assert (len(header) % 8, list(tensors), tensors["w"].tolist()) == (0, ["w"], sample().tolist())
    sprocket("convert", "out.safetensors", "back.npy")
    assert load("back.npy").tolist() == sample().tolist()


ENTRY = {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]}


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (b'{"w": ', "not valid JSON"),
        (b'{"w": ' + b"[" * 100, "it has no dtype"),
        (b'{"w": {"shape": ' + b"[" * 200, "more than 100 values"),
        (b'{"w": %s, "w": 1}' % json.dumps(ENTRY).encode(), "'w' is listed twice"),
        ({"w": ENTRY, "__metadata__": {"a": [1]}}, "other than strings"),
        ({"w": ENTRY | {"shape": [1, -2]}}, "'w': its shape is not a list of whole numbers"),
        ({"w": ENTRY | {"shape": [2**62 + 1, 2]}}, "does not take the 8 bytes"),
        ({"w": ENTRY | {"data_offsets": [8, 0]}}, "are not a beginning and an end"),
        ({"v": ENTRY, "w": ENTRY}, "'w' begins at byte 0 of the data, and the one before ends at 8"),
        ({"w": ENTRY | {"shape": [2**40], "data_offsets": [0, 2**42]}}, "the file is cut short"),
        ({}, "the tensors take 0 bytes, but the file holds 8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_header_is_refused_with_its_cause(sprocket, header, cause):
    assert cause in sprocket.refuses("info", write_file(header, bytes(8)))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "it holds nothing"),
        (b"version https://git-lfs.github.com/spec/v1\n", "it holds a Git LFS pointer"),
        ((10**8 + 1).to_bytes(8, "little") + b"{", "the limit is 100000000"),
        ((10**8).to_bytes(8, "little") + b"{", "cut short inside its header"),
    ],
)
def test_what_is_no_model_is_refused(sprocket, contents, cause):
    Path("in.safetensors").write_bytes(contents)
    assert cause in sprocket.refuses("info", "in.safetensors")

import copy

import numpy as np
import pytest
from cases import (
    LAYOUTS,
    check,
    draw_block,
    draw_case,
    draw_shape,
    draw_target,
    generator,
    laid_out,
    numbers,
    pick,
    rounded,
)
from hypothesis import assume, given
from hypothesis import strategies as st

import sprocket

SCORES = {"magnitude": abs, "value": np.real, "smallest_magnitude": lambda x: -abs(x), "smallest_value": np.negative}


def draw_rule(data):
    per = {"per": pick(data, ["matrix", "row", "column"])}
    return pick(
        data,
        [
            {"sparsity": pick(data, [0.5, 0.3, 0.9, 0, 1]), **per},
            {"top_k": pick(data, [2, 1, 0, 10_000]), **per},
            {"threshold": pick(data, [1, 0, 2.5, -1])},
            {"n_of_m": pick(data, [(2, 4), (1, 3), (3, 8)])},
            {"relative": pick(data, [0.5, 1, 0]), "per": pick(data, ["row", "column"])},
        ],
    )


def kept_by(rule, scores, present, by_columns=False):
    """NumPy's answer, where a higher score is better."""
    if "threshold" in rule:
        return present & (scores > rule["threshold"])
    if rule.get("per") == "column" or (by_columns and rule.get("per") == "matrix"):
        return kept_by({**rule, "per": rule["per"].replace("column", "row")}, scores.T, present.T).T
    if "relative" in rule:
        return present & (scores >= rule["relative"] * np.max(scores, 1, initial=0, where=present, keepdims=True))

    rows, columns = np.indices(scores.shape)
    scopes = rows if rule.get("per") == "row" else rows * 0
    if "n_of_m" in rule:
        scopes = rows * scores.shape[1] + columns // rule["n_of_m"][1]
    kept = np.zeros(scores.size, bool)
    for scope in np.unique(scopes[present]):
        places = np.flatnonzero(present & (scopes == scope))
        if "sparsity" in rule:
            count = len(places) - round(rule["sparsity"] * len(places))
        else:
            count = rule["top_k"] if "top_k" in rule else rule["n_of_m"][0]
        kept[places[np.argsort(-scores.ravel()[places], kind="stable")[:count]]] = True
    return kept.reshape(scores.shape)


@given(st.data())
def test_each_rule_from_any_format_to_any(lib, data):
    case, rule = draw_case(data, lib), draw_rule(data)
    kept = kept_by(rule, abs(case.values), case.present, case.format == "csc")
    check(lib, sprocket.prune(case.given, **rule), case.format, case.dtype, case.values, kept)
    target = draw_target(data, lib, kept.shape)
    check(lib, sprocket.prune(case.given, **rule, **target), target["format"], case.dtype, case.values, kept)


@given(st.data())
def test_scores_scales_and_narrowing(lib, data):
    case = draw_case(data, lib, dtypes=["float32", "float64", "int32"])
    rng, rule, shape = generator(data), draw_rule(data), case.values.shape
    keywords, scores, present = {}, case.values, case.present
    if data.draw(st.booleans()):
        stored = numbers(rng, case.stored.shape, "float32")
        keywords["scores"], scores = laid_out(lib, stored, "float32", pick(data, LAYOUTS)), case.dense_of(stored)
    keywords["by"] = "magnitude" if "threshold" in rule or "relative" in rule else pick(data, SCORES)
    scores = SCORES[keywords["by"]](scores)
    for keyword, axis in [("row_scale", 0), ("column_scale", 1)]:
        if data.draw(st.booleans()):
            scale = rng.integers(0, 4, shape[axis]) / 2
            keywords[keyword] = lib.array(scale, pick(data, ["float32", "float16"]))
            scores = scores * np.expand_dims(scale, 1 - axis)
    if data.draw(st.booleans()):
        marks = rng.random(case.stored.shape) < 0.7
        keywords["mask"] = laid_out(lib, marks, "bool", pick(data, LAYOUTS))
        present = present & (case.dense_of(marks * 1.0) > 0)
    offsets = np.arange(shape[1]) - np.arange(shape[0])[:, None]
    if data.draw(st.booleans()):
        keywords["band"] = (-1, None)
        present = present & (offsets >= -1)
    diagonal = keywords["diagonal"] = pick(data, [None, "keep", "drop"])

    kept = kept_by(rule, scores, present & (offsets != 0) if diagonal else present, case.format == "csc")
    kept |= case.present & (offsets == 0) & (diagonal == "keep")
    check(lib, sprocket.prune(case.given, **rule, **keywords, format="csr"), "csr", case.dtype, case.values, kept)


@given(st.data())
def test_a_mask_or_a_band_alone(lib, data):
    case = draw_case(data, lib)
    marks = generator(data).random(case.values.shape) < 0.5
    mask = laid_out(lib, marks[case.rows, case.columns], "bool", pick(data, LAYOUTS))
    check(
        lib, sprocket.prune(case.given, mask=mask, format="coo"), "coo", case.dtype, case.values, case.present & marks
    )
    kept = case.present & (marks | np.eye(*marks.shape, dtype=bool))
    check(lib, sprocket.prune(case.given, mask=mask, diagonal="keep"), case.format, case.dtype, case.values, kept)
    check(lib, sprocket.prune(case.given, band=(None, 0)), case.format, case.dtype, case.values, np.tril(case.present))


@given(st.data())
def test_the_mask_of_a_rule_lies_as_the_values_do(lib, data):
    case, rule = draw_case(data, lib), draw_rule(data)
    kept = kept_by(rule, abs(case.values), case.present, case.format == "csc")
    mask = sprocket.prune(case.given, **rule, format="mask")
    assert lib.dtype(mask) == "bool"
    np.testing.assert_array_equal(lib.numpy(mask), kept[case.rows, case.columns])


@given(st.data())
def test_blocks(lib, data):
    case = draw_case(data, lib, dtypes=["float32"])
    rule, block = {"sparsity": 0.5, "per": pick(data, ["matrix", "row"])}, draw_block(data, case.values.shape)
    tiles = (case.values.shape[0] // block[0], block[0], case.values.shape[1] // block[1], block[1])
    norms, present = (case.values**2).reshape(tiles).sum(axis=(1, 3)), case.present.reshape(tiles).any(axis=(1, 3))
    kept = kept_by(rule, norms, present).repeat(block[0], 0).repeat(block[1], 1) & case.present
    format = "bsr" if "bsr" in lib.formats else "csr"
    check(lib, sprocket.prune(case.given, **rule, block=block, format=format), format, "float32", case.values, kept)


@given(st.data())
def test_leading_dimensions_are_a_batch(lib, data):
    shape = (*pick(data, [(3,), (2, 2), (1,), (0,)]), *draw_shape(data))
    dtype, rule = pick(data, lib.dtypes), draw_rule(data)
    assume(rule.get("per") != "column")
    values = numbers(generator(data), shape, dtype)
    kept = np.zeros(shape, bool)
    for index in np.ndindex(shape[:-2]):
        kept[index] = kept_by(rule, abs(values[index]), np.ones(shape[-2:], bool))
    a = laid_out(lib, values, dtype, pick(data, LAYOUTS))
    np.testing.assert_array_equal(lib.numpy(sprocket.prune(a, **rule, format="mask")), kept)
    np.testing.assert_array_equal(lib.numpy(sprocket.prune(a, **rule)), values * kept)


@pytest.mark.only("scipy", "torch", "cupy")
@given(st.data())
def test_out(lib, data):
    dtype, rule = pick(data, lib.dtypes), draw_rule(data)
    values = numbers(generator(data), draw_shape(data), dtype)
    a, other = (laid_out(lib, values, dtype, pick(data, LAYOUTS[:-1])) for _ in range(2))
    for out in (other, a):
        assert sprocket.prune(a, **rule, out=out) is out
        check(lib, out, "dense", dtype, values, kept_by(rule, abs(values), np.ones(values.shape, bool)))


@given(st.data())
def test_refresh_keeps_the_same_entries(lib, data):
    case, rule = draw_case(data, lib), draw_rule(data)
    _, refresh = sprocket.prune(case.given, **rule, format="csr", return_refresh=True)
    stored = numbers(generator(data), case.stored.shape, case.dtype)
    kept = kept_by(rule, abs(case.values), case.present, case.format == "csc")
    values = rounded(lib, case.dense_of(stored), case.dtype)
    check(lib, refresh(lib.array(stored, case.dtype)), "csr", case.dtype, values, kept)


@given(st.data())
def test_prune_together(lib, data):
    cases = [draw_case(data, lib) for _ in range(pick(data, [3, 1, 2]))]
    rule = pick(data, [{"sparsity": 0.5}, {"sparsity": 0.9}, {"top_k": 5}])
    orders = ["F" if case.format == "csc" else "C" for case in cases]
    scores = np.concatenate([abs(case.values).ravel(order) for case, order in zip(cases, orders, strict=True)])
    present = np.concatenate([case.present.ravel(order) for case, order in zip(cases, orders, strict=True)])
    kept = kept_by(rule, scores[None], present[None])[0]
    results = sprocket.prune_together((case.given for case in cases), **rule)
    for case, order, result in zip(cases, orders, results, strict=True):
        own, kept = kept[: case.values.size], kept[case.values.size :]
        check(lib, result, case.format, case.dtype, case.values, own.reshape(case.values.shape, order=order))


@pytest.mark.only("scipy", "torch", "cupy")
@given(st.data())
def test_prune_together_in_place_by_scores(lib, data):
    rng, shapes = generator(data), [(5,), (4, 6), (2, 3, 2, 2), (0, 3)]
    values, scores = ([numbers(rng, shape, "float32") for shape in shapes] for _ in range(2))
    tensors = [laid_out(lib, array, "float32", pick(data, LAYOUTS[:-1])) for array in values]
    sprocket.prune_together(tensors, sparsity=0.6, by="value", scores=map(lib.array, scores), inplace=True)
    flat, flat_scores = (np.concatenate([array.ravel() for array in arrays])[None] for arrays in (values, scores))
    expected = flat * kept_by({"sparsity": 0.6}, flat_scores, np.ones(flat.shape, bool))
    np.testing.assert_array_equal(np.concatenate([lib.numpy(tensor).ravel() for tensor in tensors]), expected[0])


@pytest.mark.only("scipy", "torch", "cupy")
def test_prune_together_in_place_with_shared_weights(lib):
    """The first view keeps its ties and the last does not, so the array must lose them."""
    shared, other = lib.array(np.resize([1, 2, 3], 30000), "float32"), lib.array([[1, 3], [3, 1]], "float32")
    sprocket.prune_together([shared[:], other.T, shared[:]], top_k=30002, inplace=True)
    np.testing.assert_array_equal(lib.numpy(shared), np.resize([0, 0, 3], 30000))
    assert lib.numpy(other).tolist() == [[0, 3], [3, 0]]


SHARING = {
    "whole": lambda x: ([x[:], x[:]], None),
    "strided": lambda x: ([x[::2], x[:], x[::3]], None),
    "transposed": lambda x: ([x.reshape(3, 4), x.reshape(3, 4).T], None),
    "columns": lambda x: ([x.reshape(3, 4)[:, :3], x.reshape(3, 4)[:, 1:]], None),
    "own scores": lambda x: ([x[:6], x[6:]], [x[:6], x[6:]]),
    "another's scores": lambda x: ([x[:6], x[6:]], [x[6:], x[:6]]),
    "shifted scores": lambda x: ([x[:4], x[4:10].reshape(2, 1, 3)], [x[:4] + 1, x[6:].reshape(2, 1, 3)]),
    "empty ones": lambda x: ([x[::2], x[:0].reshape(0, 2, 2), x[:0].reshape(2, 0), x[:]], None),
}


@pytest.mark.only("scipy", "torch", "cupy")
@pytest.mark.parametrize("by", ["magnitude", "value", "smallest_magnitude", "smallest_value"])
@pytest.mark.parametrize("sharing", SHARING)
def test_a_shared_element_stays_if_each_array_keeps_it(lib, sharing, by):
    values = np.array([1, 2, -2, 3, 2, -4, 5, 2, -1, 2, -2, 3], "float32")
    for top_k in range(25):
        expected, shared = values.copy(), lib.array(values.copy(), "float32")
        views, scores = SHARING[sharing](expected)
        masks = sprocket.prune_together(views, top_k=top_k, by=by, scores=scores, format="mask")
        for view, mask in zip(views, masks, strict=True):
            view[~mask] = 0
        views, scores = SHARING[sharing](shared)
        sprocket.prune_together(views, top_k=top_k, by=by, scores=scores, inplace=True)
        np.testing.assert_array_equal(lib.numpy(shared), expected, f"top_k={top_k}")


@pytest.mark.only("torch")
def test_tied_parameters_are_pruned_outside_the_graph(lib):
    weight = lib.torch.nn.Parameter(lib.array([[1, 2, 2], [2, 3, 4]], "float32"))
    tied, version = lib.torch.nn.Parameter(weight.data[:, ::2]), weight._version
    sprocket.prune_together([tied, weight], top_k=5, inplace=True)
    assert weight.tolist() == [[0, 0, 0], [0, 3, 4]]
    assert weight.is_leaf and weight._version > version


@pytest.mark.parametrize("threshold", [0.1, 0.3, 1e-7, 1e-42, 70000.0, 1e39, 0.0])
def test_a_threshold_is_rounded_as_the_library_rounds_it(lib, threshold):
    for dtype in {"float16", "bfloat16", "float32", "float64", "complex64"} & set(lib.dtypes):
        with np.errstate(over="ignore"):
            a = lib.array([[threshold, -threshold * 1.01, threshold * 0.99, np.inf, np.nan]], dtype)
        magnitudes = abs(lib.numpy(a))
        expected = np.where(magnitudes > magnitudes[0, 0], lib.numpy(a), 0)
        np.testing.assert_array_equal(lib.numpy(sprocket.prune(a, threshold=threshold)), expected, dtype)


def test_lumping_keeps_the_sums_of_the_rows(lib):
    values = np.array([[4, -1, -0.125], [-0.25, 3, -2], [0.5, 0.5, 1]])
    result = sprocket.prune(lib.array(values, "float32"), relative=0.5, diagonal="lump")
    assert lib.numpy(result).tolist() == [[3.875, -1, 0], [0, 2.75, -2], [0.5, 0.5, 1]]


@pytest.mark.parametrize("dtype", ["float16", "uint8"])
def test_packed_two_of_four_comes_back(lib, dtype):
    a = lib.array(numbers(np.random.default_rng(0), (64, 128), dtype), dtype)
    packed = sprocket.prune(a, n_of_m=(2, 4), format="2:4")
    assert tuple(packed.values.shape) == (64, 64)
    np.testing.assert_array_equal(lib.numpy(sprocket.convert(packed)), lib.numpy(sprocket.prune(a, n_of_m=(2, 4))))


@pytest.mark.only("torch")
def test_packed_two_of_four_is_pytorchs(lib):
    from torch.sparse._semi_structured_conversions import sparse_semi_structured_from_dense_cutlass

    a = lib.array(np.random.default_rng(0).random((64, 128)) + 1, "float16")
    expected = sparse_semi_structured_from_dense_cutlass(sprocket.prune(a, n_of_m=(2, 4)))
    assert all(map(lib.torch.equal, sprocket.prune(a, n_of_m=(2, 4), format="2:4"), expected))


@pytest.mark.only("torch")
def test_a_model_is_pruned_as_by_pytorch(lib):
    from torch.nn.utils import prune

    torch = lib.torch
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 5, 3), torch.nn.Linear(31, 17)).to(lib.device)
    twin = copy.deepcopy(model)
    prune.global_unstructured([(layer, "weight") for layer in twin], prune.L1Unstructured, amount=0.7)
    sprocket.prune_together([layer.weight for layer in model], sparsity=0.7, inplace=True)
    assert all(torch.equal(ours.weight, theirs.weight) for ours, theirs in zip(model, twin, strict=True))

import numpy as np
import pytest
from cases import (
    LAYOUTS,
    check,
    draw_case,
    draw_target,
    generator,
    laid_out,
    numbers,
    pick,
    rounded,
)
from hypothesis import given
from hypothesis import strategies as st

import sprocket


def draw_rule(data):
    per = {"per": pick(data, ["matrix", "row"])}
    return pick(
        data,
        [
            {"top_k": pick(data, [2, 1, 0, 10_000]), **per},
            {"threshold": pick(data, [1, 0, 2.5, -1])},
            {"n_of_m": pick(data, [(2, 4), (1, 3), (3, 8)])},
            {"relative": pick(data, [0.5, 1, 0])},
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
def test_a_mask_or_a_band_alone(lib, data):
    case = draw_case(data, lib)
    marks = generator(data).random(case.values.shape) < 0.5
    mask = laid_out(lib, marks[case.rows, case.columns], "bool", pick(data, LAYOUTS))
    check(
        lib, sprocket.prune(case.given, mask=mask, format="coo"), "coo", case.dtype, case.values, case.present & marks
    )
    check(lib, sprocket.prune(case.given, band=(None, 0)), case.format, case.dtype, case.values, np.tril(case.present))


@given(st.data())
def test_refresh_keeps_the_same_entries(lib, data):
    case, rule = draw_case(data, lib), draw_rule(data)
    _, refresh = sprocket.prune(case.given, **rule, format="csr", return_refresh=True)
    stored = numbers(generator(data), case.stored.shape, case.dtype)
    kept = kept_by(rule, abs(case.values), case.present, case.format == "csc")
    values = rounded(lib, case.dense_of(stored), case.dtype)
    check(lib, refresh(lib.array(stored, case.dtype)), "csr", case.dtype, values, kept)


@pytest.mark.parametrize("threshold", [0.1, 0.3, 1e-7, 1e-42, 70000.0, 1e39, 0.0])
def test_a_threshold_is_rounded_as_the_library_rounds_it(lib, threshold):
    for dtype in {"float16", "bfloat16", "float32", "float64", "complex64"} & set(lib.dtypes):
        with np.errstate(over="ignore"):
            a = lib.array([[threshold, -threshold * 1.01, threshold * 0.99, np.inf, np.nan]], dtype)
        magnitudes = abs(lib.numpy(a))
        expected = np.where(magnitudes > magnitudes[0, 0], lib.numpy(a), 0)
        np.testing.assert_array_equal(lib.numpy(sprocket.prune(a, threshold=threshold)), expected, dtype)

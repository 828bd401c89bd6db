"""Which entries stay, and what prune reports."""

import os
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse as sp
from support import (
    assert_same_entries,
    canonical,
    largest,
    largest_in_rows,
    load,
    market,
    sample,
    save,
    subset,
    with_sparsity,
)

RULES = {
    "--threshold=1": lambda a: subset(a, abs(a.data) > 1),
    "--percent=0": lambda a: a,
    "--percent=100": lambda a: largest(a, 0),
    "--top-k=7": lambda a: largest(a, 7),
    "--top-k=1000": lambda a: a,
    "--top-k-per-row=2": lambda a: largest(a, 2, a.tocoo().row),
    "--top-k=2 --per=row": lambda a: largest(a, 2, a.tocoo().row),
    "--sparsity=0.3": lambda a: largest(a, a.nnz - round(0.3 * a.nnz)),
    "--relative=0.5 --per=row": lambda a: subset(a, 2 * abs(a.data) >= abs(a.toarray()).max(1)[a.tocoo().row]),
    "--band -1:2": lambda a: sp.triu(sp.tril(a, 2), -1),
    "--band :0": sp.tril,
    "--n-of-m=2:4": lambda a: largest(a, 2, a.tocoo().row * a.shape[1] + a.indices // 4),
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "values",
    [sample(), sample(np.complex64), sample(np.int64) % 5 - 2],
    ids=["real", "complex", "integers with ties"],
)
def test_a_rule_keeps_the_entries_that_it_names(sprocket, values, rule):
    sprocket("prune", save("in.npz", sp.csc_matrix(values)), "out.npz", *rule.split())
    assert_same_entries(load("out.npz"), RULES[rule](canonical(values)))


@pytest.mark.parametrize(("percent", "kept"), [(4, 10), (5, 9), (14.9, 9), (50, 5), (94, 1), (95, 0)])
def test_percent_rounds_to_the_nearest_entry_and_ties_keep_the_earlier(sprocket, percent, kept):
    sprocket("prune", save("in.npy", np.ones((2, 5))), "out.npy", "--percent", percent)
    assert load("out.npy").ravel().tolist() == [1] * kept + [0] * (10 - kept)


@pytest.mark.parametrize("percent", ["64.6", "6.46e1", "64.59999999999999999999", "0.2", "0.19", "99.8", "1e-30"])
def test_percent_is_taken_exactly_as_written(sprocket, percent):
    sprocket("prune", save("in.npy", np.arange(1.0, 251).reshape(10, 25)), "out.npz", "--percent", percent)
    dropped = int(Fraction(percent) * 250 / 100 + Fraction(1, 2))  # At 64.6, 161.5 rounds up and 88 stay.
    assert load("out.npz").data.tolist() == list(range(dropped + 1, 251))


@pytest.mark.parametrize("share", [0, 0.25, 0.35, 0.45, 0.7, 1])
def test_sparsity_counts_every_element_of_a_dense_matrix_and_rounds_as_python(sprocket, share):
    a = np.array([[3.0, 0, -1, 1, 8], [0, 1, -7, 2, 5]])
    sprocket("prune", save("in.npy", a), "out.npy", "--sparsity", share)
    assert load("out.npy").tolist() == with_sparsity(a, share).tolist()
    sprocket("prune", "in.npy", "out.npy", "--sparsity", share, "--per", "row")
    assert load("out.npy").tolist() == largest_in_rows(a, 5 - round(share * 5)).tolist()


SQUARE = [[1.0, -8, 2, 0], [0, 3, -4, 9], [7, 0, -5, 6], [-10, 11, 0, 0.5]]


@pytest.mark.parametrize("name", ["in.npy", "in.npz"])
@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("--top-k 1 --per column", [9, -5, -10, 11]),
        ("--relative 0.7 --per column", [-8, -4, 9, 7, -5, -10, 11]),
        ("--top-k 1 --per row --by value", [2, 9, 7, 11]),
        ("--threshold -4.5 --by smallest_value", [-8, -5, -10]),
        ("--threshold 2 --by smallest_magnitude", [1, 0.5]),
        ("--top-k 2 --band 0:", [-8, 9]),
        ("--top-k 1 --diagonal keep", [1, 3, -5, 11, 0.5]),
        ("--band 0:1 --diagonal drop", [-8, -4, 6]),
        ("--threshold 8 --diagonal lump", [-5, -1, 9, 8, -10, 11, 0.5]),
        ("--sparsity 0.75 --prune-block 2x2", [7, -10, 11]),
    ],
)
def test_the_options_of_a_rule(sprocket, name, flags, kept):
    save(name, np.array(SQUARE) if name == "in.npy" else sp.csr_matrix(SQUARE))
    sprocket("prune", name, "out.npz", *flags.split())
    assert load("out.npz").data.tolist() == kept


def test_sparsity_per_row_of_a_sparse_matrix_counts_its_entries(sprocket):
    sprocket("prune", save("in.npz", sp.csr_matrix(SQUARE)), "out.npz", "--sparsity=0.5", "--per=row")
    assert load("out.npz").data.tolist() == [-8, 9, 7, 11]


def test_the_zeros_of_a_dense_matrix_outrank_negative_values(sprocket):
    sprocket("prune", save("in.npy", np.array([[-1.0, 0, 2]])), "out.npy", "--top-k=2", "--by=value")
    assert load("out.npy").tolist() == [[0, 0, 2]]


def test_duplicates_are_averaged(sprocket):
    sprocket("convert", market("coordinate real general", "1 1 2", "1 1 1", "1 1 4"), "out.npy", "--duplicates=mean")
    assert load("out.npy").tolist() == [[2.5]]


@pytest.mark.parametrize("threshold", [0.1, 0.7, 1e-7, 2049, 2051])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.complex64])
def test_a_threshold_is_rounded_to_the_type_of_the_values(sprocket, dtype, threshold):
    nearest = dtype(threshold).real
    below, above = np.nextafter(nearest, np.array([0, np.inf], nearest.dtype))
    sprocket("prune", save("in.npy", dtype([[below, -nearest, above]])), "out.npy", "--threshold", threshold)
    assert load("out.npy").tolist() == [[0, 0, float(above)]]


def test_half_precision_weights_are_pruned_two_of_four(sprocket):
    sprocket("prune", save("in.npy", np.float16([[1, -4, 3, 2, 0, 0, 0, 5]])), "out.npy", "--n-of-m", "2:4")
    assert (load("out.npy").dtype, load("out.npy").tolist()) == (np.float16, [[0, -4, 3, 0, 0, 0, 0, 5]])


@pytest.mark.parametrize("threshold", [2**53 + 1, 2**53 + 3, 2**63 - 1, "9007199254740991.9", "9.007199254740993e15"])
def test_a_threshold_that_rounding_would_move_is_refused_for_integers(sprocket, threshold):
    message = sprocket.refuses("prune", save("in.npy", np.int64([[2**53]])), "out.npy", "--threshold", threshold)
    assert "a double cannot hold this --threshold exactly" in message
    sprocket("prune", save("in.npy", np.float64([[1, 1e19]])), "out.npy", "--threshold", threshold)
    assert load("out.npy").tolist() == [[0, 1e19]]


@pytest.mark.parametrize("threshold", [0.1, 2**53 - 1, 2**53, 2**53 + 2, np.inf])
def test_large_integers_meet_the_threshold_exactly(sprocket, threshold):
    values = [2**53 + step for step in range(-1, 4)]
    sprocket("prune", save("in.npy", np.int64([values])), "out.npy", "--threshold", threshold)
    assert load("out.npy").tolist() == [[value if value > threshold else 0 for value in values]]


def test_duplicates_are_summed_before_the_rule_judges_them(sprocket):
    name = market("coordinate real general", "1 2 4", "1 1 5", "1 2 0.75", "1 1 -5", "1 2 0.75")
    sprocket("prune", name, "out.npy", "--threshold", 1)
    assert load("out.npy").tolist() == [[0, 1.5]]


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_the_report_has_entries_norm_and_device(sprocket, scale):
    report = sprocket("prune", save("in.npy", scale * np.array([[3.0, 0], [0, -4]])), "out.mtx", "--top-k", 1)
    version = dict(line.split(": ", 1) for line in sprocket("--version").splitlines()[1:])
    assert "entries: 2 -> 1 (50% kept)\n" in report
    assert "Frobenius norm kept: 80%\n" in report
    device = version["device"] if os.environ.get("SPROCKET_DEVICE") == "gpu" else "CPU"
    assert f"ran on: {device} ({version['back end']} back end)\n" in report


@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_a_small_job_runs_on_the_cpu(sprocket, device):
    assert "ran on: CPU (" in sprocket("prune", save("in.npy", np.eye(3)), "out.mtx", "--top-k", 1, "--device", device)


@pytest.mark.parametrize(("flags", "values"), [([], [0, 0, 0, 2, np.nan]), (["--drop-zeros"], [2, np.nan])])
def test_explicit_zeros_stay_unless_dropped(sprocket, flags, values):
    name = market("coordinate real general", "1 5 6", "1 1 0", "1 2 -0", "1 3 1", "1 3 -1", "1 4 2", "1 5 nan")
    sprocket("convert", name, "out.npz", *flags)
    np.testing.assert_array_equal(load("out.npz").data, values)

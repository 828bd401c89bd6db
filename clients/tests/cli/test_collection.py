"""Real matrices: the .mtx files in the folder that SPROCKET_TEST_MATRICES names, or else some generated ones.

Beside that folder may lie expected.tsv, with the figures of files, and format/invalid, with files to refuse.
"""

import csv
import functools
import os
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from support import assert_same_entries, canonical, largest, load, save, subset

FOLDER = os.environ.get("SPROCKET_TEST_MATRICES")


def found(pattern):
    return sorted(Path(FOLDER).resolve().glob(pattern)) if FOLDER else []


def each(name, cases, label, missing):
    """One test for each case, or a skipped one that says what is missing."""
    absent = pytest.param(None, marks=pytest.mark.skip(reason=f"SPROCKET_TEST_MATRICES leads to no {missing}"))
    return pytest.mark.parametrize(name, [pytest.param(case, id=label(case)) for case in cases] or [absent])


def expected_figures():
    for table in found("../expected.tsv"):
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            yield {**row, "path": table.parent / row["file"]}


def scattered(rows, columns, density):
    return sp.random(rows, columns, density, random_state=1, data_rvs=np.random.default_rng(1).standard_normal)


GENERATED = {
    "square": lambda: scattered(600, 600, 0.02),
    "wide": lambda: scattered(12, 9000, 0.2),
    "tall": lambda: scattered(9000, 12, 0.05),
    "band": lambda: sp.triu(sp.tril(scattered(300, 300, 0.9), 9), -4),
    "complex": lambda: scattered(210, 330, 0.1) * (1 - 2j),
}


@pytest.fixture(params=found("*.mtx") or GENERATED, ids=lambda each: Path(each).stem)
def path(request, tmp_path):
    make = GENERATED.get(request.param)
    return save(str(tmp_path / "in.mtx"), make()) if make else request.param


@functools.cache
def read(path):
    return canonical(load(path))


def output_for(matrix):
    """SciPy before 1.12 takes seconds over a long text file."""
    return "out.mtx" if matrix.nnz < 50_000 else "out.npz"


def test_prune_by_threshold_gives_scipys_result(sprocket, path):
    a = read(path)
    magnitudes = abs(a.data)
    # Halfway between two magnitudes that are well apart, so that the rounding of a modulus cannot matter.
    levels = np.unique(np.append(magnitudes[np.isfinite(magnitudes)], [0, 1]).astype(np.float32)).astype(float)
    threshold = float(levels[len(levels) // 2 - 1 : len(levels) // 2 + 1].mean())
    sprocket("prune", path, output_for(a), "--threshold", repr(threshold))
    assert_same_entries(load(output_for(a)), subset(a, magnitudes > threshold))


def test_prune_by_percent_gives_scipys_result(sprocket, path):
    a = read(path)
    sprocket("prune", path, output_for(a), "--percent", 60)
    assert_same_entries(load(output_for(a)), largest(a, a.nnz - (60 * a.nnz + 50) // 100))


def test_transpose_gives_scipys_result(sprocket, path):
    a = read(path)
    sprocket("convert", path, output_for(a), "--transpose", "--to", "csr")
    assert_same_entries(load(output_for(a)), a.T)


def test_conversion_to_bsr_gives_scipys_result(sprocket, path):
    a = read(path)
    # SciPy takes only blocks that divide the shape.
    block = [min((size for size in range(2, 70) if length % size == 0), default=1) for length in a.shape]
    sprocket("convert", path, "out.npz", "--block", f"{block[0]}x{block[1]}")
    actual, expected = load("out.npz"), a.tobsr(block).sorted_indices()
    for part in ("shape", "indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(actual, part), getattr(expected, part))


@each("expected", list(expected_figures()), lambda row: row["path"].stem, "../expected.tsv")
def test_info_gives_the_expected_figures(sprocket, expected):
    info = sprocket.info(expected["path"])
    for figure in ("rows", "cols", "nnz"):
        assert info[figure] == int(expected[figure])
    assert float(info["abs_sum"]) == pytest.approx(float(expected["abs_sum"]), rel=1e-10, nan_ok=True)


CAUSES = {
    "invalid_bad_symmetry": "line 1: unknown symmetry '___'",
    "invalid_bad_value": "line 3: the value 'not_a_double' is not a number",
    "invalid_dimensions_out_of_range_1": "line 3: the row count -3 is negative",
    "invalid_indices_out_of_range_1": "line 5: row 5000 is outside 1..7",
    "invalid_indices_out_of_range_3": "line 5: row 0 is outside 1..7",
    "invalid_matrix_coord_too_long": "line 7: more entries than the 3",
    "invalid_truncated_line_1": "line 5: the line ends before the value",
    "invalid_truncated_lines": "line 4: the file ends early: expected 12 entries, found 2",
}


@each("path", found("../format/invalid/*.mtx"), lambda path: path.stem, "../format/invalid")
def test_an_invalid_file_is_refused_with_its_cause(sprocket, path):
    message = sprocket.refuses("convert", path, "out.mtx")
    assert re.search(rf"{re.escape(path.name)}: line \d+: ", message)
    assert CAUSES.get(path.stem, "") in message

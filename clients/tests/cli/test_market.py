"""Matrix Market files: clean, as people save them, and broken."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from support import assert_same_entries, dense, load, market, sample, save

REAL = "coordinate real general"
CLEAN = f"%%MatrixMarket matrix {REAL}\n% a comment\n2 3 3\n1 1 1.5\n1 3 -250\n2 2 0.004\n"


@pytest.mark.parametrize("layout", [sp.coo_matrix, np.asarray], ids=["coordinate", "array"])
@pytest.mark.parametrize(
    ("dtype", "symmetry"),
    [(t, s) for t in (np.float64, np.int64, np.complex128) for s in ("general", "symmetric", "skew-symmetric")]
    + [(np.complex128, "hermitian")],
)
def test_what_scipy_writes_comes_back_exactly(sprocket, layout, dtype, symmetry):
    a = sample(dtype, (5, 5))
    below = np.tril(a, -1)
    a = {
        "general": a[:4],
        "symmetric": np.tril(a) + below.T,
        "skew-symmetric": below - below.T,
        "hermitian": below + below.conj().T + np.diag(a.diagonal().real),
    }[symmetry]
    scipy.io.mmwrite("in.mtx", layout(a), symmetry=symmetry, precision=17)
    if layout is np.asarray and (dtype, symmetry) == (np.complex128, "skew-symmetric"):
        # Old releases of SciPy wrongly write this one's diagonal.
        market("array complex skew-symmetric", "5 5", *(f"{z.real} {z.imag}" for z in a.T[np.triu_indices(5, 1)]))
    sprocket("convert", "in.mtx", "out.mtx")
    result = load("out.mtx")
    assert (sp.issparse(result), result.dtype) == (layout is sp.coo_matrix, dtype)
    np.testing.assert_array_equal(dense(result), a)


def zstd_frame(data):
    """One block that is stored as it is, since Python has no zstd."""
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + (len(data) << 3 | 1).to_bytes(3, "little") + data


COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd_frame}


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_compressed_text_is_read_and_written(sprocket, extension):
    # Two streams, as parallel compressors write them.
    halves = [COMPRESSORS[extension](half.encode()) for half in (CLEAN[:70], CLEAN[70:])]
    Path(f"in.mtx.{extension}").write_bytes(b"".join(halves))
    sprocket("convert", f"in.mtx.{extension}", f"out.mtx.{extension}")
    sprocket("convert", f"out.mtx.{extension}", "out.mtx")
    assert Path("out.mtx").read_text() == CLEAN.replace("% a comment\n", "")
    written = Path(f"out.mtx.{extension}").read_bytes()
    assert written[:3] == halves[0][:3]
    if module := {"gz": gzip, "bz2": bz2, "xz": lzma}.get(extension):
        assert module.decompress(written) == Path("out.mtx").read_bytes()


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_compressed_text_that_is_cut_short_is_refused(sprocket, extension):
    Path(f"in.mtx.{extension}").write_bytes(COMPRESSORS[extension](CLEAN.encode())[:-2])
    assert "the compressed data is damaged or cut short" in sprocket.refuses("info", f"in.mtx.{extension}")


def packed(kind):
    memory = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(memory, "w") as archive:
            archive.writestr("A.mtx", CLEAN)
    else:
        with tarfile.open(fileobj=memory, mode=kind) as archive:
            member = tarfile.TarInfo("A/A.mtx")
            member.size = len(CLEAN)
            archive.addfile(member, io.BytesIO(CLEAN.encode()))
    return memory.getvalue()


@pytest.mark.parametrize(
    ("cause", "contents"),
    [
        ("is a tar archive", lambda: packed("w")),
        ("is a tar archive", lambda: packed("w:gz")),
        ("holds a zip archive", lambda: packed("zip")),
        ("twice, with gzip and then with gzip", lambda: gzip.compress(gzip.compress(CLEAN.encode()))),
        ("twice, with gzip and then with xz", lambda: lzma.compress(gzip.compress(CLEAN.encode()))),
        ("holds a NumPy .npy array", lambda: Path(save("a.npy", sample())).read_bytes()),
        ("holds a web page", lambda: b"<!DOCTYPE html>\n"),
        ("holds binary data", lambda: bytes(range(256))),
    ],
)
def test_a_misnamed_file_is_called_what_it_is(sprocket, cause, contents):
    Path("in.mtx.gz").write_bytes(contents())
    message = sprocket.refuses("info", "in.mtx.gz")
    assert cause in message
    assert "\\x" not in message


def test_whole_numbers_are_exact_in_any_spelling(sprocket):
    spellings = {"7.0": 7, "1e+16": 10**16, "-2.50D1": -25, "9.007199254740993e15": 2**53 + 1, "300e-2": 3, "-0.": 0}
    sprocket("convert", market("array integer general", "1.0 6e0", *spellings), "out.npy")
    assert (load("out.npy").dtype, load("out.npy").tolist()) == (np.int64, [list(spellings.values())])


def test_one_entry_in_a_vast_shape_takes_little_memory(sprocket):
    order = 5 * 10**9
    name = market(REAL, f"{order} {order} 1", f"{order} 2 7")
    small = sprocket.peak_memory("convert", market(REAL, "2 2 1", "2 2 7", name="small.mtx"), "out.mtx")
    assert sprocket.peak_memory("convert", name, "out.npz", "--to", "coo") < small + 2**24
    a = load("out.npz")
    assert (a.shape, a.row.tolist(), a.col.tolist(), a.data.tolist()) == ((order, order), [order - 1], [1], [7])
    assert sprocket.peak_memory("prune", "out.npz", "out.mtx", "--threshold", 1) < small + 2**24
    assert Path("out.mtx").read_text() == Path(name).read_text()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("convert", ["1 N 5", "N 2 3"]),
        ("convert --transpose", ["2 N 3", "N 1 5"]),
        ("prune --band 0:", ["1 N 5"]),
        ("prune --top-k 1", ["1 N 5"]),
    ],
)
def test_a_vast_matrix_is_merged_transposed_and_pruned(sprocket, command, expected):
    order = str(2**40)
    sprocket(
        *command.split(), market(REAL, f"{order} {order} 3", f"{order} 2 1", f"1 {order} 5", f"{order} 2 2"), "out.mtx"
    )
    assert Path("out.mtx").read_text().replace(order, "N").splitlines()[2:] == expected


@pytest.mark.parametrize(("how", "value"), [("sum", 5), ("first", 1), ("last", 2), ("min", -3), ("max", 5)])
def test_duplicates_are_merged_as_asked(sprocket, how, value):
    name = market(REAL, "1 2 5", "1 2 1", "1 2 5", "1 1 9", "1 2 -3", "1 2 2")
    sprocket("convert", name, "out.npy", "--duplicates", how)
    assert load("out.npy").tolist() == [[9, value]]


def test_a_pattern_stays_a_pattern(sprocket):
    sprocket("convert", market("coordinate pattern symmetric", "2 2 2", "2 1", "2 2"), "out.mtx")
    assert Path("out.mtx").read_text() == "%%MatrixMarket matrix coordinate pattern general\n2 2 3\n1 2\n2 1\n2 2\n"


def test_duplicates_in_a_pattern_are_counted(sprocket):
    sprocket("convert", market("coordinate pattern general", "1 2 3", "1 2", "1 1", "1 2"), "out.mtx")
    assert load("out.mtx").toarray().tolist() == [[1, 2]]


def test_duplicates_are_summed(sprocket):
    sprocket("convert", market(REAL, "2 2 3", "1 2 1.5", "2 1 -1", "1 2 2.5"), "out.npy")
    assert load("out.npy").tolist() == [[0, 4], [-1, 0]]


def test_unsorted_entries_are_sorted(sprocket):
    sprocket("convert", market(REAL, "3 3 5", "3 1 10", "1 3 20", "2 2 30", "1 1 40", "3 3 50"), "out.npz")
    a = load("out.npz")
    assert a.indptr.tolist() == [0, 2, 3, 5]
    assert a.indices.tolist() == [0, 2, 1, 0, 2]
    assert a.data.tolist() == [40, 20, 30, 10, 50]


def test_extreme_values_come_back_exactly(sprocket):
    reals = ["5e-324", "1.7976931348623157e+308", "-0", "0.1", "inf", "-inf", "nan"]
    integers = [str(-(2**63)), str(2**63 - 1), str(2**53 + 1)]
    for field, values in (("real", reals), ("integer", integers)):
        entries = (f"1 {i + 1} {value}" for i, value in enumerate(values))
        sprocket("convert", market(f"coordinate {field} general", f"1 9 {len(values)}", *entries), "between.npz")
        sprocket("convert", "between.npz", "out.mtx")
        assert Path("out.mtx").read_text() == Path("in.mtx").read_text()


def test_numbers_beyond_a_double_round_to_zero_and_infinity(sprocket):
    sprocket("convert", market("array real general", "1 3", "1e-400", "1e400", "-1D400"), "out.npy")
    assert load("out.npy").tolist() == [[0, np.inf, -np.inf]]


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r"), id="cr"),
        pytest.param(CLEAN.replace("%%", "%% ").replace("general", "unsymmetric"), id="loose banner"),
        pytest.param(CLEAN.replace("% a", "# a"), id="hash comment"),
        pytest.param(CLEAN.replace("1 3 ", "1.000000e+00 3e+00 "), id="indices as reals"),
        pytest.param(CLEAN.replace("0.004", "0.4-002"), id="exponent without its letter"),
        pytest.param("\ufeff" + CLEAN, id="byte-order mark"),
        pytest.param(CLEAN.upper(), id="upper case"),
        pytest.param(CLEAN.lower(), id="lower case"),
        pytest.param(CLEAN.replace(" ", "\t"), id="tabs"),
        pytest.param(" \t" + CLEAN.replace(" ", "   ").replace("\n", " \t\n  "), id="runs of spaces"),
        pytest.param("\n" + CLEAN.replace("\n", "\n\n \r\n"), id="blank lines"),
        pytest.param(CLEAN.replace("2 3 3", "+2 +3 +3").replace("1 1 1.5", "+1 +1 +1.5e+0"), id="plus signs"),
        pytest.param(CLEAN.replace("-250", "-2.5D+02").replace("0.004", ".4d-2"), id="fortran exponents"),
        pytest.param(CLEAN.rstrip(), id="no final newline"),
        pytest.param(CLEAN.replace("1.5\n", "1.5 % first\n% next\n"), id="comments among entries"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(sprocket, saved):
    Path("in.mtx").write_bytes(saved.encode())
    sprocket("convert", "in.mtx", "out.npy")
    assert load("out.npy").tolist() == [[1.5, 0, -250], [0, 0.004, 0]]


@pytest.mark.parametrize(
    ("kind", "lines", "cause"),
    [
        ("coordinate real", ["1 1 0"], "line 1: the line ends before the symmetry"),
        ("coordinate text general", ["1 1 0"], "line 1: unknown field 'text'"),
        ("array pattern general", ["1 1"], "line 1: a pattern has no values"),
        (REAL, ["% only this"], "line 2: the file ends before its size line"),
        (REAL, ["2 2"], "line 2: the line ends before the entry count"),
        (REAL, ["2 -2 0"], "line 2: the column count -2 is negative"),
        ("coordinate real symmetric", ["2 3 0"], "line 2: a matrix with a symmetry must be square"),
        (REAL, ["3 3 4", "1 1 1", "2 2 1"], "line 4: the file ends early: expected 4 entries, found 2"),
        (REAL, [f"3 3 {10**18}", "1 1 1"], f"expected {10**18} entries, found 1"),
        ("array real general", [f"{10**9} {10**9}", "1"], f"expected {10**18} entries, found 1"),
        ("array real general", [f"{10**10} {10**10}"], "more than 2^63 elements"),
        (REAL, ["2 2 1", "1 1 1", "", "2 2 1"], "line 5: more entries than the 1"),
        (REAL, ["2 2 1", "0 1 1"], "line 3: row 0 is outside 1..2"),
        (REAL, ["2 2 1", f"1 {2**32 + 1} 1"], f"line 3: column {2**32 + 1} is outside 1..2"),
        (REAL, ["2 2 1", "1 1.5 1"], "line 3: the column '1.5' is not an integer"),
        (REAL, ["2 2 1", "1 1 1,5"], "line 3: the value '1,5' is not a number"),
        (REAL, ["2 2 1", "1 1 +-1"], "line 3: the value '+-1' is not a number"),
        (REAL, ["2 2 1", "1 1 \x1b[0m"], r"line 3: the value '\x1b[0m' is not a number"),
        (REAL, ["2 2 1", "1 1 1 2"], "line 3: unexpected '2' after the value"),
        ("coordinate complex general", ["2 2 1", "1 1 1"], "line 3: the line ends before the imaginary part"),
        ("coordinate integer general", ["2 2 1", "1 1 2.5"], "line 3: the value '2.5' is not an integer"),
        ("coordinate integer general", ["2 2 1", f"1 1 {2**63}"], "does not fit a signed 64-bit integer"),
        ("coordinate integer general", ["2 2 1", "1 1 1e99999999999"], "does not fit a signed 64-bit integer"),
        ("coordinate integer general", ["2 2 1", "1 1 7.0000000000000000001"], "is not an integer"),
        ("coordinate integer general", ["2 2 1", "1 1 7e"], "is not an integer"),
        ("coordinate integer skew-symmetric", ["2 2 1", f"2 1 {-(2**63)}"], "line 3: the value's negative"),
    ],
)
def test_a_broken_file_is_refused_with_its_line_and_cause(sprocket, kind, lines, cause):
    message = sprocket.refuses("convert", market(kind, *lines), "out.mtx")
    assert message.startswith("sprocket: in.mtx: line ")
    assert cause in message


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        pytest.param("in.mtx", b"", "the file is empty", id="empty"),
        pytest.param("in.mtx", b"1 1 1\n", "not with a %%MatrixMarket banner", id="no banner"),
        pytest.param("in.mtx", CLEAN.encode("utf-16"), "UTF-16", id="utf-16"),
        pytest.param("in.mtx", b"x" * 2**21, "a line is longer than 1.0 MiB", id="no lines"),
        pytest.param("in.mtx.gz", gzip.compress(CLEAN.encode())[:-9], "cut short", id="cut gzip"),
        pytest.param("in.mtx.gz", gzip.compress(CLEAN.encode())[:-8] + bytes(8), "damaged", id="bad checksum"),
    ],
)
def test_what_is_not_matrix_market_text_is_refused(sprocket, name, contents, cause):
    Path(name).write_bytes(contents)
    assert cause in sprocket.refuses("info", name)


@pytest.fixture(scope="module")
def long_file():
    """200,000 shuffled entries, which the reader takes in several pieces, and their lines."""
    random = np.random.default_rng(2)
    rows, columns = np.divmod(random.permutation(1000 * 1000)[:200_000], 1000)
    values = random.normal(size=len(rows))
    lines = [
        f"{i + 1} {j + 1} {value!r}"
        for i, j, value in zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True)
    ]
    return sp.coo_matrix((values, (rows, columns)), shape=(1000, 1000)), lines


def test_a_file_of_more_pieces_than_parsers_is_read_whole(sprocket):
    comment = "%" * 500_000
    sprocket("convert", market("array integer general", "60 1", *(f"{i}\n{comment}" for i in range(60))), "out.npy")
    assert load("out.npy").ravel().tolist() == list(range(60))


@pytest.mark.parametrize("module", [gzip, bz2])
def test_a_long_compressed_file_is_read_whole_and_checked_to_its_end(sprocket, module):
    lines = (f"{i}\n{'%' * 5000}" for i in range(600))
    whole = module.compress(Path(market("array integer general", "600 1", *lines)).read_bytes())
    Path("in.mtx").write_bytes(whole)
    sprocket("convert", "in.mtx", "out.npy")
    assert load("out.npy").ravel().tolist() == list(range(600))
    Path("in.mtx").write_bytes(whole[:-8] + bytes(8))
    assert "damaged" in sprocket.refuses("info", "in.mtx")


def test_every_value_of_a_long_shuffled_file_keeps_its_place(sprocket, long_file):
    a, lines = long_file
    sprocket("convert", market(REAL, "1000 1000 200000", *lines), "out.npz")
    assert_same_entries(load("out.npz"), a)


@pytest.mark.parametrize(
    ("declared", "broken", "cause"),
    [
        (200_000, [150_000, 190_000], "line 150003: the row 'x' is not an integer"),
        (100_000, [], "line 100003: more entries than the 100000"),
        (200_001, [], "line 200002: the file ends early: expected 200001 entries, found 200000"),
        (10**15, [], f"line 2: expected {10**15} entries, but a file of this size holds at most"),
    ],
)
def test_a_long_file_is_refused_at_its_first_fault(sprocket, long_file, declared, broken, cause):
    lines = ["x" if i in broken else line for i, line in enumerate(long_file[1])]
    assert cause in sprocket.refuses("info", market(REAL, f"1000 1000 {declared}", *lines))


def test_entries_that_memory_cannot_hold_are_refused_before_reading(sprocket):
    with open(market("coordinate pattern general", f"9 9 {2**40}", "1 1"), "ab") as file:
        file.truncate(2**42)  # A hole, which takes no disk.
    result = sprocket.run("info", "in.mtx")
    Path("in.mtx").unlink()
    assert result.returncode == 1
    assert f"line 2: {2**40} entries would take 8.0 TiB of memory" in result.stderr


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.complex64, np.int8, np.bool_])
def test_narrow_values_are_written_exactly(sprocket, dtype):
    sprocket("convert", save("in.npy", sample(dtype)), "out.mtx")
    np.testing.assert_array_equal(load("out.mtx"), sample(dtype))

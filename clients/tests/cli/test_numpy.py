"""SciPy's .npz and NumPy's .npy."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from support import assert_same_entries, dense, load, market, sample, save

SPARSE = {
    "csr": sp.csr_matrix,
    "csc": sp.csc_matrix,
    "coo": sp.coo_matrix,
    "bsr": lambda a: sp.bsr_matrix(a, blocksize=(2, 3)),
}
CSR = {"format": b"csr", "shape": [2, 3], "indptr": [0, 1, 2], "indices": [2, 0], "data": [8.0, 9.0]}


def archive(**arrays):
    np.savez("in.npz", **{name: value for name, value in arrays.items() if value is not None})
    return "in.npz"


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("target", [*SPARSE, "dense"])
@pytest.mark.parametrize("source", [*SPARSE, "dense"])
def test_any_format_becomes_any_other(sprocket, source, target, transpose):
    a = sample()
    name = save("in.npy", a) if source == "dense" else save("in.npz", SPARSE[source](a))
    out = "out.npy" if target == "dense" else "out.npz"
    sprocket(
        "convert", name, out, "--to", target, *["--block", "3x2"] * (target == "bsr"), *["--transpose"] * transpose
    )
    result = load(out)
    np.testing.assert_array_equal(dense(result), a.T if transpose else a)
    assert getattr(result, "format", "dense") == target
    if target == "bsr":
        assert result.blocksize == (3, 2)
    elif target != "dense":
        assert result.nnz == (SPARSE["bsr"](a).nnz if source == "bsr" else np.count_nonzero(a))


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("name", SPARSE)
def test_an_npz_keeps_its_format(sprocket, name, compressed):
    a = SPARSE[name](sample())
    sp.save_npz("in.npz", a, compressed=compressed)
    sprocket("convert", "in.npz", "out.npz", *["--uncompressed"] * (not compressed))
    assert load("out.npz").format == name
    assert_same_entries(load("out.npz"), a)
    with zipfile.ZipFile("out.npz") as out:
        assert {m.compress_type for m in out.infolist()} == {zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED}


@pytest.mark.parametrize(
    ("stored", "written"),
    [(code, code) for code in ("f4", "f8", "c8", "c16", "i1", "u1", "i2", "i4", "i8", "u2", "u4", "u8", "b1")]
    + [(">f8", "f8"), (">c8", "c8"), (">i2", "i2")],
)
def test_values_of_every_type_come_back_exactly(sprocket, stored, written):
    a = sample(np.dtype(stored).type).astype(stored)
    sprocket("convert", save("in.npy", a), "between.npz")
    sprocket("convert", "between.npz", "out.npy")
    assert load("out.npy").dtype == written
    assert load("out.npy").tolist() == a.tolist()
    assert load("between.npz").toarray().tolist() == a.tolist()


def test_every_half_is_widened_exactly_for_scipy(sprocket):
    a = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(256, 256)
    result = sprocket.run("convert", save("in.npy", a), "out.npz")
    assert result.returncode == 0
    assert "out.npz: SciPy has no sparse float16, so the values are written as float32" in result.stderr
    assert load("out.npz").dtype == np.float32
    np.testing.assert_array_equal(load("out.npz").toarray(), a)


def test_an_npz_of_halves_is_read(sprocket):
    np.savez("in.npz", format="coo", shape=[1, 2], row=[0], col=[1], data=np.float16([0.1]))
    sprocket("convert", "in.npz", "out.npy")
    assert (load("out.npy").dtype, load("out.npy").tolist()) == (np.float16, [[0, float(np.float16(0.1))]])


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.int64])
def test_integer_duplicates_are_summed_only_if_the_sum_fits(sprocket, dtype):
    def duplicates(*values):
        places = [0] + [1] * len(values), [2] * (len(values) + 1)
        return save("in.npz", sp.coo_matrix((np.array([1, *values], dtype), places), shape=(2, 3)))

    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    for values in [(most, 1), (least, -1), (most, most, most), (least, least)]:
        message = sprocket.refuses("convert", duplicates(*values), "out.npy")
        assert "in.npz: the sum of the duplicates at row 2, column 3" in message
        assert f"overflows {dtype.__name__}" in message
    for values in [(most - 1, 1), (least + 1, -1), (most, most, least)]:
        sprocket("convert", duplicates(*values), "out.npy")
        assert load("out.npy").tolist() == [[0, 0, 1], [0, 0, sum(values)]]


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32, np.uint64])
def test_unsigned_integers_reach_their_greatest_value_and_no_further(sprocket, dtype):
    most = int(np.iinfo(dtype).max)
    coo = {"format": b"coo", "shape": [1, 1], "row": [0, 0], "col": [0, 0]}
    sprocket("convert", archive(**coo, data=dtype([most - 1, 1])), "out.mtx")
    assert Path("out.mtx").read_text().endswith(f"\n1 1 {most}\n")
    assert sprocket.info("in.npz")["abs_sum"] == float(most)
    message = sprocket.refuses("convert", archive(**coo, data=dtype([most, 1])), "out.mtx")
    assert f"overflows {dtype.__name__}" in message


def test_bytes_are_summed_up_to_255(sprocket):
    coo = {"format": b"coo", "shape": [1, 1], "row": np.uint8([0, 0]), "col": np.int16([0, 0])}
    sprocket("convert", archive(**coo, data=np.uint8([200, 55])), "out.mtx")
    assert load("out.mtx").toarray().tolist() == [[255]]
    assert "overflows uint8" in sprocket.refuses("convert", archive(**coo, data=np.uint8([200, 56])), "out.mtx")


@pytest.mark.parametrize("order", "CF")
def test_both_orders_of_npy_give_the_same_matrix(sprocket, order):
    sprocket("convert", save("in.npy", np.array([[1.0, 0, 2], [0, 3, 4]], order=order)), "out.npz")
    a = load("out.npz")
    assert (a.shape, a.indptr.tolist(), a.indices.tolist()) == ((2, 3), [0, 2, 4], [0, 2, 1, 2])
    assert a.data.tolist() == [1, 2, 3, 4]


def test_dense_to_dense_keeps_negative_zero(sprocket):
    sprocket("convert", save("in.npy", np.array([[-0.0, 0.0]])), "out.npy", "--transpose")
    assert np.signbit(load("out.npy")).tolist() == [[True], [False]]


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 4)])
def test_a_matrix_without_entries_passes_through_every_kind_of_file(sprocket, shape):
    sprocket("convert", save("in.npy", np.zeros(shape)), "a.npz", "--to", "csc")
    sprocket("prune", "a.npz", "b.mtx", "--percent", 50)
    sprocket("convert", "b.mtx", "out.npy")
    np.testing.assert_array_equal(load("out.npy"), np.zeros(shape))
    assert load("out.npy").shape == shape


@pytest.mark.parametrize(
    "arrays",
    [
        pytest.param({"format": b"coo", "shape": [2, 3], "coords": [[0, 1], [2, 0]], "data": [8, 9]}, id="coords"),
        pytest.param({"shape": [2, 3], "coords": [[0, 1], [2, 0]], "data": [8, 9], "fill_value": 0}, id="pydata coo"),
        pytest.param({**CSR, "format": None, "compressed_axes": [0], "fill_value": 0.0}, id="pydata rows"),
        pytest.param(
            {**CSR, "format": None, "compressed_axes": [1], "indptr": [0, 1, 1, 2], "indices": [1, 0], "data": [9, 8]},
            id="pydata columns",
        ),
        pytest.param({**CSR, "format": "csr"}, id="unicode format"),
        pytest.param({**CSR, "indptr": np.int8([0, 1, 2]), "indices": np.uint16([2, 0])}, id="narrow indices"),
        pytest.param({**CSR, "indices": [2, 0, 99], "data": [8, 9, 1]}, id="unused room"),
        pytest.param({**CSR, "indptr": [0, 3, 4], "indices": [2, 0, 2, 0], "data": [5, 0, 3, 9]}, id="duplicates"),
        pytest.param({**CSR, "_is_array": True, "note": np.array([None])}, id="other members"),
        pytest.param(
            {**CSR, "format": b"csc", "indptr": [0, 2, 2, 4], "indices": [1, 0, 0, 0], "data": [9, 0, 7, 1]},
            id="unsorted csc",
        ),
        pytest.param(
            {
                **CSR,
                "format": b"bsr",
                "indptr": [0, 3],
                "indices": [2, 0, 2],
                "data": [[[7], [0]], [[0], [9]], [[1], [0]]],
            },
            id="unsorted blocks",
        ),
        pytest.param(
            {
                **CSR,
                "format": b"bsr",
                "indptr": [0, 1],
                "indices": [0],
                "data": np.array([[[0, 0, 8], [9, 0, 0]]], order="F"),
            },
            id="blocks in fortran order",
        ),
    ],
)
def test_variants_of_npz_give_the_same_matrix(sprocket, arrays):
    sprocket("convert", archive(**arrays), "out.npy")
    assert load("out.npy").tolist() == [[0, 0, 8], [9, 0, 0]]


def test_zip64_records_are_read(sprocket, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 8)
    assert sprocket.info(archive(**CSR))["abs_sum"] == 17


def test_a_column_beyond_32_bits_is_exact(sprocket):
    archive(format=b"csr", shape=[1, 3 * 10**9], indptr=[0, 1], indices=[3 * 10**9 - 1], data=[7.0])
    sprocket("convert", "in.npz", "out.mtx")
    assert Path("out.mtx").read_text().splitlines()[1:] == ["1 3000000000 1", "1 3000000000 7"]
    sprocket("prune", "out.mtx", "out.npz", "--top-k", 1)
    assert load("out.npz").indices.tolist() == [3 * 10**9 - 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": b"coo", "shape": [2, 2, 2], "coords": [[0], [0], [0]]}, "only two dimensions are supported"),
        ({"format": b"lil"}, "the format 'lil' is not supported"),
        ({"format": b"dia", "data": np.ones((2, 3)), "offsets": [0]}, "offsets.npy has 1 elements, but should have 2"),
        ({"fill_value": 5.0}, "fill_value is 5,"),
        ({"format": None, "coords": [[0, 1], [2, 0]], "fill_value": np.nan}, "fill_value is nan"),
        ({"format": None}, "there is no format.npy"),
        ({"indptr": None}, "there is no indptr.npy"),
        ({"shape": [-2, 3]}, "the shape (-2, 3) is negative"),
        ({"shape": [10**15, 3]}, "indptr.npy has 3 elements"),
        ({"indptr": [1, 1, 2]}, "indptr[0] is 1"),
        ({"indptr": [0, 2, 1]}, "indptr[2] is 1"),
        ({"indptr": [0, 1, 3]}, "indptr[2] is 3"),
        ({"indices": [3, 0]}, "entry 0 has column 3, outside 0..2"),
        ({"indices": [0, 2**32]}, f"entry 1 has column {2**32}"),
        ({"indices": [2.0, 0.0]}, "indices.npy holds float64 and not integers"),
        ({"data": [8.0]}, "indices.npy has 2 elements, but should have 1"),
        ({"data": np.array([None, None])}, "data.npy: the dtype 'O'"),
        ({"format": b"coo", "row": [0, -1], "col": [0, 0]}, "entry 1 has row -1"),
        ({"format": b"bsr", "data": np.ones((2, 1, 2))}, "blocks of 1 x 2 do not divide"),
        ({"format": b"bsr", "data": np.ones((2, 0, 1))}, "blocks of 0 x 1 do not divide"),
    ],
)
def test_a_broken_npz_is_refused_with_its_cause(sprocket, change, cause):
    message = sprocket.refuses("convert", archive(**{**CSR, **change}), "out.mtx")
    assert message.startswith("sprocket: in.npz: ")
    assert cause in message


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:-40], lambda whole: whole.replace(np.float64(9).tobytes(), bytes(8))],
    ids=["empty", "cut short", "bad checksum"],
)
def test_a_damaged_archive_is_refused(sprocket, damage):
    path = Path(archive(**CSR))
    path.write_bytes(damage(path.read_bytes()))
    assert "not a zip archive, or a damaged one" in sprocket.refuses("info", path)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones(3), "only two dimensions are supported, and the shape is (3,)"),
        (np.ones((2, 2, 2)), "only two dimensions are supported"),
        (np.array([[b"abc"]]), "holds text"),
        (np.ones((1, 1), np.longdouble), "the values are long doubles"),
        (np.zeros((1, 1), "f4,f4"), "the dtype"),
    ],
)
def test_an_array_that_is_no_matrix_of_ours_is_refused(sprocket, values, cause):
    assert cause in sprocket.refuses("info", save("in.npy", values))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: whole[:-1], "the shape (2, 3) takes 48 bytes, but the file holds 47"),
        (lambda whole: whole[:30], "cut short"),
        (lambda whole: whole.replace(b"(2, 3), }" + b" " * 12, b"(2, 3000000000000), }"), "but the file holds 48"),
        (lambda whole: whole.replace(b"(2, 3)", b"(2,-3)"), "is not a tuple of sizes"),
        (lambda _: b"1,2,3\n", "not a NumPy array: it holds text"),
        (lambda _: Path(archive(**CSR)).read_bytes(), "it holds a zip archive"),
    ],
)
def test_a_damaged_npy_is_refused(sprocket, damage, cause):
    path = Path(save("in.npy", np.ones((2, 3))))
    path.write_bytes(damage(path.read_bytes()))
    assert cause in sprocket.refuses("info", path)


@pytest.mark.parametrize(("shape", "out"), [("10000000 10000000", "out.npy"), (f"{2**63 - 1} 1", "out.npz")])
def test_an_output_that_memory_cannot_hold_is_refused(sprocket, shape, out):
    name = market("coordinate real general", f"{shape} 1", "1 1 1")
    assert "of memory, and this machine has" in sprocket.refuses("convert", name, out)


def test_blocks_must_divide_the_shape(sprocket):
    message = sprocket.refuses("convert", save("in.npy", sample()), "out.npz", "--block", "4x4")
    assert "blocks of 4 x 4 do not divide a matrix of 6 x 12" in message


def test_a_member_that_only_starts_like_an_array_is_passed_over(sprocket):
    with zipfile.ZipFile(archive(**CSR), "a") as members:
        members.writestr("data.npy\x1b[2J", b"not an array")
    assert sprocket.info("in.npz") == sprocket.info(archive(**CSR))


def test_a_member_of_the_wrong_size_is_refused_in_one_line(sprocket):
    path = Path("in.npz")
    with zipfile.ZipFile(path, "w") as members:  # NumPy's own may keep their sizes in ZIP64 records.
        members.writestr("data.npy", Path(save("data.npy", np.ones(2))).read_bytes())
    whole = bytearray(path.read_bytes())
    for signature, size_field in ((b"PK\3\4", 18), (b"PK\1\2", 20)):
        whole[whole.index(signature) + size_field] += 8
    path.write_bytes(whole)
    message = sprocket.refuses("info", path)
    assert "a damaged one" in message
    assert message.count("\n") == 1


def test_a_header_of_gigabytes_is_refused_before_it_is_allocated(sprocket):
    with zipfile.ZipFile("in.npz", "w", zipfile.ZIP_DEFLATED) as members:
        members.writestr("data.npy", b"\x93NUMPY\x02\x00" + (2**32 - 100).to_bytes(4, "little"))
    assert "a header of 4.0 GiB" in sprocket.refuses("info", "in.npz")


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("family", ["matrix", "array"])
@pytest.mark.parametrize("name", ["csr", "csc", "coo", "bsr", "dia"])
def test_all_that_scipy_saves_comes_back_equal_and_of_its_family(sprocket, name, family):
    sp.save_npz("in.npz", getattr(sp, f"{name}_{family}")(sample()))
    sprocket("convert", "in.npz", "out.npz")
    loaded_family = type(load("in.npz")).__name__.split("_")[1]  # Old releases of SciPy load all as matrices.
    assert type(load("out.npz")).__name__ == f"{name}_{loaded_family}"
    np.testing.assert_array_equal(load("out.npz").toarray(), sample())
    assert sprocket.info("in.npz")["format"] == name


@pytest.mark.parametrize("is_array", [True, False, None])
@pytest.mark.parametrize("command", [["convert", "--to=coo", "--transpose"], ["prune", "--top-k=1"]])
def test_the_mark_of_a_sparse_array_is_passed_on(sprocket, command, is_array):
    sprocket(*command, archive(**CSR, _is_array=is_array), "out.npz")
    assert bool(np.load("out.npz").get("_is_array")) == bool(is_array)


@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (2, 9)])
def test_diagonals_lose_their_padding_as_in_scipy(sprocket, shape):
    a = sp.dia_matrix((np.arange(24).reshape(4, 6) % 7, [2, -1, 0, 40]), shape=shape)
    sprocket("convert", save("in.npz", a), "out.npz", "--to=csr")
    assert_same_entries(load("out.npz"), a.tocsr())
    sprocket("convert", "in.npz", "out.npz", "--transpose")
    assert (load("out.npz").format, load("out.npz").toarray().tolist()) == ("dia", a.toarray().T.tolist())


@pytest.mark.parametrize("a", [np.zeros((2, 3)), sample(np.complex64)], ids=["empty", "complex"])
def test_any_matrix_is_written_as_diagonals(sprocket, a):
    sprocket("convert", save("in.npy", a), "out.npz", "--to=dia")
    assert (load("out.npz").format, load("out.npz").toarray().tolist()) == ("dia", a.tolist())


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128", "bool"])
def test_a_dense_matrix_is_cast_as_by_numpy(sprocket, dtype, order):
    a = np.array(-sample(), order=order)
    sprocket("convert", save("in.npy", a), "out.npy", "--dtype", dtype, "--transpose")
    assert (load("out.npy").dtype, load("out.npy").tobytes()) == (dtype, a.T.astype(dtype).tobytes())


def test_a_cast_to_integers_takes_the_nearest_after_the_rule(sprocket):
    name = save("in.npz", sp.csr_matrix([[0.25, 0.75, 2.5, -300]]))
    sprocket("prune", name, "out.npz", "--threshold=0.5", "--dtype=int8")
    assert (load("out.npz").dtype, load("out.npz").data.tolist()) == (np.int8, [1, 2, -128])


@pytest.mark.parametrize("dtype", ["uint16", "uint32", "uint64"])
def test_a_cast_to_unsigned_integers_takes_the_nearest(sprocket, dtype):
    sprocket("convert", save("in.npy", np.array([[-3, 2.5, 1e30]])), "out.npy", "--dtype", dtype)
    assert (load("out.npy").dtype, load("out.npy").tolist()) == (dtype, [[0, 2, np.iinfo(dtype).max]])


def test_a_cast_that_would_lose_imaginary_parts_is_refused(sprocket):
    name = save("in.npy", sample(np.complex64))
    assert "imaginary parts" in sprocket.refuses("convert", name, "out.npy", "--dtype=float32")


@pytest.mark.parametrize("descr", ["'=f8'", "'f8' ", "'<d' ", "'float64'"])
def test_an_npy_from_another_writer_is_read_as_numpy_reads_it(sprocket, descr):
    header = f"{{'shape':\t(1, 2,),\n'fortran_order': False, 'descr': {descr}}}\n".encode()
    elements = np.float64([1.5, -2]).tobytes()
    Path("in.npy").write_bytes(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + elements + b"and more")
    sprocket("convert", "in.npy", "out.npy")
    assert load("out.npy").tolist() == load("in.npy").tolist() == [[1.5, -2]]

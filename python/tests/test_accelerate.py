"""Each patched method runs twice, served and passed on, and everything that a program can see must agree."""

import contextlib
import io
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy
from cases import draw_block, draw_case, pick
from hypothesis import given
from hypothesis import strategies as st
from libraries import NARROW
from scipy import sparse

import sprocket
from sprocket._accelerate import patching

NEVER = 2**62
needs_known_scipy = pytest.mark.skipif(not patching.is_known("", scipy.__version__, (1, 15), (1, 18)), reason="old")


@contextlib.contextmanager
def accelerated(min_entries=0):
    """Gives the log."""
    sprocket.accelerate(min_entries=min_entries)
    patching.settings.logs = True
    try:
        with contextlib.redirect_stderr(io.StringIO()) as log:
            yield log
    finally:
        sprocket.accelerate(min_entries=NEVER)


def seen(lib, given):
    if given is None:
        return None
    if lib.is_dense(given):
        strides = given.stride() if hasattr(given, "stride") else given.strides
        steps = [step for step, size in zip(strides, given.shape, strict=True) if size > 1 and 0 not in given.shape]
        return type(given), lib.dtype(given), tuple(given.shape), steps, lib.numpy(given).tolist()
    format, *arrays = lib.parts(given)
    flags = [getattr(given, name, None) for name in ("has_canonical_format", "has_sorted_indices", "maxprint")]
    if getattr(given, "is_sparse", False):
        flags.append(given.is_coalesced())
    return type(given), format, tuple(given.shape), flags, [(lib.dtype(x), lib.numpy(x).tolist()) for x in arrays]


def compare(outcome):
    """Returns the log of the served run."""
    outcomes = []
    for min_entries in (NEVER, 0):
        with accelerated(min_entries) as log:
            try:
                outcomes.append(outcome())
            except (TypeError, ValueError, RuntimeError) as error:
                outcomes.append((type(error), str(error)))
    assert outcomes[1] == outcomes[0]
    return log.getvalue()


def module_of(lib):
    return getattr(lib, "module", sparse)


TENSOR_METHODS = ["coalesce", "to_sparse", "to_sparse_csr", "to_sparse_csc", "to_sparse_bsr", "to_dense"]
METHODS = [
    ("tocsr", {}),
    ("tocsc", {}),
    ("tocoo", {}),
    ("tocoo", {"copy": True}),
    ("tocoo", {"copy": False}),
    ("toarray", {}),
    ("toarray", {"order": "F"}),
    ("toarray", {"order": "C"}),
    ("sum_duplicates", {}),
    ("sort_indices", {}),
    ("eliminate_zeros", {}),
]


@needs_known_scipy
@pytest.mark.only("scipy", "cupy")
@pytest.mark.parametrize(("method", "keywords"), METHODS, ids=str)
@given(data=st.data())
def test_methods_of_matrices(lib, method, keywords, data):
    formats = ["csr", "csc"] if method == "sort_indices" else ["csr", "csc", "coo"]
    on_gpu = module_of(lib) is not sparse
    case = draw_case(data, lib, formats, ["float32"] if on_gpu else None)
    kind = getattr(module_of(lib), f"{case.format}_{pick(data, ['array', 'matrix'])}")
    stored = case.stored
    if method == "sort_indices":
        stored = (case.rows + case.columns) % 2  # the order among duplicates is not defined
    elif method == "eliminate_zeros" and on_gpu:
        stored = abs(stored)  # cuSPARSE loses negative values

    def outcome():
        _, _, first, second = lib.parts(case.given)
        a = lib.sparse(case.format, case.values.shape, lib.array(stored, case.dtype), first.copy(), second.copy())
        a.__class__ = kind
        values = a.data
        result = getattr(a, method)(**keywords)
        shares = [getattr(matrix, "data", None) is values for matrix in (result, a)] if method == "tocoo" else []
        return seen(lib, result), seen(lib, a), result is a, shares, lib.numpy(values)[: a.data.size].tolist()

    compare(outcome)


@needs_known_scipy
@pytest.mark.only("scipy", "cupy")
@given(st.data())
def test_construction(lib, data):
    case = draw_case(data, lib, ["dense", "coo"], None if module_of(lib) is sparse else ["float32"])
    kind = getattr(module_of(lib), f"{pick(data, ['csr', 'csc', 'coo'])}_{pick(data, ['array', 'matrix'])}")
    keywords = pick(data, [{}, {"dtype": "complex128"}, {"shape": case.values.shape}, {"shape": (3, 3)}])
    argument = case.given if case.format == "dense" else (case.given.data, (case.given.row, case.given.col))

    def outcome():
        made = kind(argument, **keywords)
        if module_of(lib) is not sparse and case.format == "dense" and made.format != "coo":
            made.sort_indices()  # cuSPARSE leaves the order within a row open
            vars(made).pop("_has_canonical_format", None)
        return seen(lib, made)

    compare(outcome)


@needs_known_scipy
@pytest.mark.only("scipy", "cupy")
def test_every_method_of_matrices_is_served(lib):
    values, rows, columns = lib.array([1.0, 2.0, 3.0]), lib.array([0, 0, 1], "int32"), lib.array([1, 0, 1], "int32")
    for method, keywords in METHODS:
        for format in {"csr", "csc", "coo"} - {method[2:], "coo" if method == "sort_indices" else ""}:
            first = rows if format == "coo" else lib.array([0, 2, 3], "int32")
            a = lib.sparse(format, (2, 2), values.copy(), first.copy(), columns.copy())
            with accelerated() as log:
                getattr(a, method)(**keywords)
            assert log.getvalue() == f"sprocket: {type(a).__name__}.{method} served\n"
    for argument in [lib.array(np.eye(2)), (values, (rows, columns))]:
        with accelerated() as log:
            module_of(lib).csr_array(argument)
        assert "served" in log.getvalue() and "passed on" not in log.getvalue()


@pytest.mark.only("torch")
@pytest.mark.parametrize("method", TENSOR_METHODS)
@given(data=st.data())
def test_methods_of_tensors(lib, method, data):
    # PyTorch rounds each partial sum of the narrow types.
    case = draw_case(data, lib, dtypes=set(lib.dtypes) - set(NARROW[2:]))
    a = case.given
    if case.format not in ("dense", "coo"):
        a = sprocket.convert(a)  # PyTorch demands order of these
    arguments = [draw_block(data, a.shape)] if method == "to_sparse_bsr" else []
    if arguments and 0 in a.shape:
        return  # PyTorch divides by zero

    def outcome():
        result = getattr(a, method)(*arguments)
        places = [(x if lib.is_dense(x) else lib.parts(x)[1]).data_ptr() for x in (result, a)]
        return seen(lib, result), seen(lib, a), result is a, places[0] == places[1]

    compare(outcome)


@pytest.mark.only("torch")
def test_which_tensors_are_served(lib):
    torch, w = lib.torch, lib.array(np.arange(16.0).reshape(4, 4))
    coo = torch.sparse_coo_tensor(lib.array([[1, 0, 1], [0, 1, 0]]), w[1, :3], (2, 2))
    csr = w.to_sparse_csr()
    for call in [coo.coalesce, coo.to_sparse_csr, csr.to_sparse_csc, csr.to_dense, w.to_sparse]:
        assert compare(lambda call=call: seen(lib, getattr(call.__self__, call.__name__)())).endswith(" served\n")
    assert "served" in compare(lambda: seen(lib, w.to_sparse(layout=torch.sparse_bsr, blocksize=(2, 2))))

    hybrid, leaf = w.to_sparse(1), w.clone().requires_grad_()
    for call in [
        lambda: seen(lib, hybrid.to_dense()),
        lambda: w.to_sparse(1).dense_dim(),
        lambda: w[None].to_sparse_csr().shape,
        lambda: type(leaf.to_sparse().grad_fn),
        lambda: w.to_sparse_bsr((3, 3)),
    ]:
        assert "served" not in compare(call)


def test_an_unknown_version_is_left_alone():
    with accelerated() as log:
        assert not patching.is_known("SciPy", "1.19.0rc1", (1, 15), (1, 18))
    assert "every call of SciPy 1.19.0rc1 is passed on" in log.getvalue()


@needs_known_scipy
@pytest.mark.parametrize("way", [["folder/script.py"], ["-m", "script"]])
def test_an_unchanged_script(tmp_path, way):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "beside.py").write_text("SIZE = 1000")
    (folder / "script.py").write_text("""
import sys, beside, numpy, scipy.sparse
scipy.sparse.csr_array(numpy.ones((beside.SIZE, 1000)))
scipy.sparse.csr_array(numpy.ones((2, 2)))
print(__name__, *sys.argv[1:])
sys.exit(3)
""")
    result = subprocess.run(
        [sys.executable, "-m", "sprocket", *way, "-h"],
        cwd=folder if way[0] == "-m" else tmp_path,
        env={**os.environ, "SPROCKET_LOG": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (3, "__main__ -h\n")
    assert result.stderr.splitlines()[:2] == [
        "sprocket: csr_array.__init__ served",
        "sprocket: csr_array.__init__ passed on: it is too small to gain",
    ]

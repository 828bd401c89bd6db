"""info's figures and its picture."""

import numpy as np
import pytest
import scipy.sparse as sp
from support import market, save

A = np.array([[1.0, -2, 0, 3], [0, 0, 0, 0], [0, 4, 0, 0], [0, 5, 0, 6]])


@pytest.mark.parametrize(
    ("name", "layout"),
    [("in.mtx", sp.coo_matrix), ("in.npz", sp.csr_matrix), ("in.npz", sp.csc_matrix), ("in.npy", np.asfortranarray)],
)
def test_the_figures_do_not_depend_on_the_file(sprocket, name, layout):
    assert sprocket.info(save(name, layout(A))) == {
        "rows": 4,
        "cols": 4,
        "nnz": 6,
        "abs_sum": 21,
        "type": "float64",
        "format": getattr(layout(A), "format", "dense"),
        "explicit_zeros": 0,
        "row_length": {"min": 0, "median": 1, "mean": 1.5, "max": 3},
        "empty_rows": 1,
        "bandwidth": {"lower": 2, "upper": 3},
        "block": [2, 2],
        "bytes": {"dense": 128, "csr": 92, "csc": 92, "coo": 96, "sliced_ell": 8 + 32 * 3 * 12, "bsr": 12 + 4 * 36},
    }


def test_bsr_is_sized_for_the_files_blocks_or_those_asked_for(sprocket):
    name = save("in.npz", sp.bsr_matrix(A, blocksize=(1, 4)))
    info = sprocket.info(name)
    assert (info["nnz"], info["explicit_zeros"], info["block"], info["bytes"]["bsr"]) == (12, 6, [1, 4], 20 + 3 * 36)
    assert sprocket.info(name, "--block", "4x4")["bytes"]["bsr"] == 8 + 132


def test_the_table_has_the_same_figures(sprocket):
    table = sprocket("info", save("in.npy", A))
    for figure in ("4 x 4", "float64", "6 (37.5% full", "min 0, median 1, mean 1.5, max 3", "2 below", "92 B"):
        assert figure in table


def test_a_vast_shape_takes_no_memory(sprocket):
    order = 2**63 - 1
    name = market("coordinate pattern general", f"{order} {order} 3", f"{order} 1", "1 1", f"{order} 2")
    info = sprocket.info(name, "--spy", "out.png")
    assert (info["row_length"]["max"], info["empty_rows"], info["bandwidth"]["lower"]) == (2, order - 2, order - 1)


def spy(sprocket, name):
    """The brightness of the picture inside its frame."""
    sprocket("info", name, "--spy", "out.png")
    image = pytest.importorskip("PIL.Image")
    return np.asarray(image.open("out.png").convert("L"))[1:-1, 1:-1]


def test_a_small_pattern_is_drawn_exactly(sprocket):
    np.testing.assert_array_equal(spy(sprocket, save("in.npy", A)) < 255, np.kron(A != 0, np.ones((200, 200))))


def test_a_lone_entry_shows_beside_a_crowded_cell(sprocket):
    crowd = [f"{i} {j}" for i in range(1, 101) for j in range(1, 101)]
    picture = spy(sprocket, market("coordinate pattern general", "8000000 8000000 10001", *crowd, "8000000 1"))
    assert np.argwhere(picture < 255).tolist() == [[0, 0], [799, 0]]
    assert picture[0, 0] < 50 < picture[799, 0] < 200


@pytest.mark.parametrize("shape", ["1 1000000", "1000000 3", "0 0"])
def test_a_thin_matrix_is_stretched_to_be_seen(sprocket, shape):
    assert min(spy(sprocket, market("coordinate pattern general", f"{shape} 0")).shape) > 32

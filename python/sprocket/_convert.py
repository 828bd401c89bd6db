"""convert, assemble and select."""

from typing import Any, Literal

from . import _arguments as arguments
from ._engine import exported_indices
from ._frameworks import Framework, find_framework, framework_of
from ._frameworks.base import name_of_dtype
from ._matrix import INT64_MAX, Array, Fields, Matrix
from ._ranks import Ranks, ranks_of, together
from ._repeats import repeatable
from ._results import Request, deliver

Format = Literal["dense", "csr", "csc", "coo", "bsr"]

DUPLICATES = {
    "sum": "ASSEMBLE_SUM",
    "mean": "ASSEMBLE_MEAN",
    "min": "ASSEMBLE_LEAST",
    "max": "ASSEMBLE_GREATEST",
    "first": "ASSEMBLE_FIRST",
    "last": "ASSEMBLE_LAST",
}


def _keeping_all(source: Matrix, format: str | None) -> Fields:
    if source.format == "dense" and format in (None, "dense"):
        # Zeros too, which keeps their signs and their gradients.
        return {
            "assembly": "ASSEMBLE_SUM",
            "keep": "KEEP_BAND",
            "lowest_diagonal": -INT64_MAX - 1,
            "highest_diagonal": INT64_MAX,
        }
    return {"assembly": "ASSEMBLE_SUM"}


def _matrix_of(a: Any) -> tuple[Framework, Matrix]:
    framework, source = arguments.source_of(a)
    if len(source.shape) != 2:
        raise ValueError(f"a must have two dimensions, not {len(source.shape)}")
    return framework, source


def _own_part(request: Request, ranks: Ranks | None, own_rows: int | None) -> Request:
    if ranks is not None:
        rows = ranks.share_of(request.shape[0]) if own_rows is None else arguments.integer(own_rows, "own_rows")
        request.ranks, request.shape = ranks, (rows, request.shape[1])
    elif own_rows is not None:
        raise ValueError("own_rows is given, and group is not")
    return request


@repeatable
def convert(
    a: Any,
    format: Format | None = None,
    *,
    blocksize: tuple[int, int] | None = None,
    transpose: bool = False,
    dtype: Any = None,
    index_dtype: Any = None,
    return_inverse: bool = False,
    return_origins: bool = False,
    return_refresh: bool = False,
    group: Any = None,
    own_rows: int | None = None,
) -> Any:
    """Returns a copy of `a` in another format, with its entries sorted and its duplicates summed.

    The entries of a dense matrix are its non-zeros. Zeros that a sparse one stores stay.

    Args:
        a: A dense or sparse matrix, or a `Packed` one.
        format: By default that of `a`.
        blocksize: For "bsr". It must divide the shape.
        transpose: Whether the result is the transpose of `a`.
        dtype: By default that of `a`. Values are rounded to the nearest, also into an integer type.
        index_dtype: int32 or int64. By default that of `a` or of its library, unless the result needs int64.
        return_inverse: Also returns, for each value of `a`, its position in the result's values, or -1.
        return_origins: Also returns, for each value of the result, the first position that it came from, or -1.
        return_refresh: Also returns a `Refresh`. These three follow the result, in this order.
        group: A group of torch.distributed or a communicator of mpi4py, all of whose ranks make this call. `a` is then
            CSR with this rank's rows, which follow those of the rank before, and so is the result.
        own_rows: With `group`, how many rows of the result this rank gets. By default an equal share.

    >>> csc = sprocket.convert(np.array([[1.0, 0.0], [2.0, 3.0]]), "csc")
    >>> csc.indptr.tolist(), csc.indices.tolist(), csc.data.tolist()
    ([0, 2, 3], [0, 1, 1], [1.0, 2.0, 3.0])
    >>> sprocket.convert(csc, "dense", transpose=True, dtype=np.int64)
    array([[1, 2],
           [0, 3]])
    """
    ranks = ranks_of(group)
    with together(ranks):
        framework, source = _matrix_of(a)
        rule = _keeping_all(source, format)
        shape = source.shape
        if ranks is not None:
            if source.format != "csr":
                raise ValueError(f"with group, a must be CSR, not {source.format}")
            shape = (ranks.totals([shape[0]])[0], shape[1])
        if transpose:
            rule["operation"], shape = "TRANSPOSE", shape[::-1]
            if blocksize is None and source.format == "bsr" and format in (None, "bsr"):
                blocksize = source.values.shape[2], source.values.shape[1]
        request = Request(
            shape, format, blocksize, dtype, index_dtype, None, return_inverse, return_origins, return_refresh
        )
        return deliver(framework, a, source, rule, _own_part(request, ranks, own_rows))


@repeatable
def assemble(
    rows: Array,
    columns: Array,
    values: Array = None,
    *,
    shape: tuple[int, int],
    format: Format = "csr",
    duplicates: Literal["sum", "mean", "min", "max", "first", "last"] = "sum",
    symmetric: bool = False,
    diagonal: Literal["drop"] | None = None,
    blocksize: tuple[int, int] | None = None,
    dtype: Any = None,
    index_dtype: Any = None,
    return_inverse: bool = False,
    return_origins: bool = False,
    return_refresh: bool = False,
    group: Any = None,
    own_rows: int | None = None,
) -> Any:
    """Makes a matrix of entries in any order. The keywords that `convert` has too mean the same.

    Args:
        rows, columns: The position of each entry, from 0.
        values: If None, each position that occurs gets a one, which is True unless `dtype` says otherwise.
        duplicates: What becomes of the values at one position. A sum has the same bits on every run and device.
        symmetric: Whether each entry off the diagonal also counts as its mirror image.
        diagonal: "drop" leaves out the entries on the diagonal, such as a graph's loops.
        group: Each rank gives any entries of the whole matrix, whose shape is `shape`, and gets its own rows of it.

    >>> sprocket.assemble([1, 0, 1], [0, 1, 0], [1.0, 2.0, 3.0], shape=(2, 2)).toarray()
    array([[0., 2.],
           [4., 0.]])
    >>> graph, inverse = sprocket.assemble(
    ...     [0, 2, 1], [1, 2, 0], shape=(3, 3), symmetric=True, diagonal="drop", return_inverse=True
    ... )
    >>> graph.indptr.tolist(), graph.indices.tolist(), inverse.tolist()
    ([0, 1, 2, 2], [1, 0], [0, -1, 0])
    """
    ranks = ranks_of(group)
    with together(ranks):
        shape = arguments.pair(shape, "shape")
        framework = _framework_of_any(values, rows, columns)
        source = Matrix("coo", shape)
        source.rows = arguments.index_vector(framework, arguments.companion(framework, rows, "rows"), "rows")
        source.columns = arguments.index_vector(
            framework, arguments.companion(framework, columns, "columns"), "columns"
        )
        if values is not None:
            source.values = values = arguments.companion(framework, values, "values")
            arguments.dtype_of(values, "values")
        for keyword, array in [("columns", source.columns), ("values", values)]:
            if array is not None and array.shape != source.rows.shape:
                raise ValueError(
                    f"{keyword} must have the shape {tuple(source.rows.shape)} of rows, not {tuple(array.shape)}"
                )

        rule: Fields = {"assembly": arguments.choice(duplicates, DUPLICATES, "duplicates")}
        if values is None:
            rule.update(ones=1, assembly="ASSEMBLE_SUM")
        if symmetric:
            if shape[0] != shape[1]:
                raise ValueError(f"symmetric needs a square shape, not {shape}")
            rule["symmetric"] = 1
        if diagonal is not None:
            rule["diagonal"] = arguments.choice(diagonal, {"drop": "DIAGONAL_DROP"}, "diagonal")
        request = Request(
            shape, format, blocksize, dtype, index_dtype, None, return_inverse, return_origins, return_refresh
        )
        request.words = {"source.row_indices": "rows", "source.column_indices": "columns"}
        return deliver(framework, values, source, rule, _own_part(request, ranks, own_rows))


def _framework_of_any(*arrays: Any) -> Framework:
    """Lists and NumPy's arrays follow the others."""
    for array in arrays:
        if type(array).__module__ != "numpy" and (framework := find_framework(array)):
            return framework
    import numpy

    return framework_of(numpy.empty(0), "")


@repeatable
def select(
    a: Any,
    rows: Array | slice | None = None,
    columns: Array | slice | None = None,
    *,
    format: Format | None = None,
    blocksize: tuple[int, int] | None = None,
    dtype: Any = None,
    index_dtype: Any = None,
    return_inverse: bool = False,
    return_origins: bool = False,
    return_refresh: bool = False,
) -> Any:
    """Returns `a[rows][:, columns]`, sorted: a submatrix or a permutation. The other keywords are those of `convert`.

    Args:
        rows, columns: Indices in any order and with any repeats, a mask of bools, a slice, or None for all.

    >>> a = sprocket.convert(np.arange(9).reshape(3, 3), "csr")
    >>> sprocket.select(a, rows=[2, 0, 2], columns=[-1, 1]).toarray()
    array([[8, 7],
           [2, 1],
           [8, 7]])
    """
    framework, source = _matrix_of(a)
    shape = list(source.shape)
    lists = {}
    for axis, (keyword, given) in enumerate([("rows", rows), ("columns", columns)]):
        if given is not None:
            lists[axis] = _index_list(framework, given, source.shape[axis], keyword)
            shape[axis] = lists[axis].shape[0]
    request = Request(
        tuple(shape), format, blocksize, dtype, index_dtype, None, return_inverse, return_origins, return_refresh
    )

    def selected(lists: dict[int, Array]) -> Any:
        rule = _keeping_all(source, format)
        # An empty array may have no address, and that would mean no selection.
        arrays = {
            ("selected_rows", "selected_columns")[axis]: ids if shape[axis] else framework.empty((1,), "int32")
            for axis, ids in lists.items()
        }
        if arrays:
            rule["selection_type"], exported = exported_indices(framework, arrays)
            rule.update(exported)
        return deliver(framework, a, source, rule, request)

    # The library finds negative indices anyway, so only a call that has some pays for them.
    try:
        return selected(lists)
    except ValueError:
        from_end = {axis: (ids < 0) & (ids >= -source.shape[axis]) for axis, ids in lists.items()}
        if not any(found.any() for found in from_end.values()):
            raise
    where = framework.xp.where
    return selected({axis: where(from_end[axis], ids + source.shape[axis], ids) for axis, ids in lists.items()})


def _index_list(framework: Framework, given: Any, size: int, keyword: str) -> Array:
    if isinstance(given, slice):
        import numpy

        given = numpy.arange(*given.indices(size))
    array = arguments.companion(framework, given, keyword)
    if name_of_dtype(array.dtype) == "bool":
        if tuple(array.shape) != (size,):
            raise ValueError(f"{keyword} is a mask, so it must have the shape {(size,)}, not {tuple(array.shape)}")
        array = framework.xp.where(array)[0]
    return arguments.index_vector(framework, array, keyword)

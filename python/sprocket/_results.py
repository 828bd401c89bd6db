"""From the keywords that describe a result to the object that the caller gets."""

import dataclasses
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _arguments as arguments
from ._engine import LIBRARY_ERRORS, Outcome, Target, layout_of, reworded, run
from ._frameworks import Framework, find_framework
from ._frameworks.base import name_of_dtype
from ._matrix import FORMATS, INDEX_TYPES, INT32_MAX, Array, Fields, Matrix, Packed
from ._ranks import Ranks, together


@dataclass(slots=True)
class Request:
    """The caller's keywords, unchecked."""

    shape: tuple[int, ...]
    format: str | None = None
    blocksize: Any = None
    dtype: Any = None
    index_dtype: Any = None
    out: Array = None
    return_inverse: bool = False
    return_origins: bool = False
    return_refresh: bool = False
    ranks: Ranks | None = None  # if `shape` is that of one rank's rows
    words: Mapping[str, str] = field(default_factory=dict)  # for the library's sentences


class Refresh:
    """Rewrites the values of a result in one pass, from new values of its source. The same entries are kept.

    >>> matrix, refresh = sprocket.assemble([0, 0, 1], [1, 1, 0], [1.0, 2.0, 3.0], shape=(2, 2), return_refresh=True)
    >>> refresh([10.0, 20.0, 30.0]) is matrix
    True
    >>> matrix.data
    array([30., 30.])
    """

    def __init__(
        self, framework: Framework, source: Matrix, outcome: Outcome, result: Any, ranks: Ranks | None
    ) -> None:
        self._framework, self._ranks = framework, ranks
        self._plan, self._matrix, self._result = outcome.plan, outcome.matrix, result
        self._source_shape, self._source_dtype = tuple(source.values.shape), name_of_dtype(source.values.dtype)
        self._lock = threading.Lock()

    def __call__(self, values: Array) -> Any:
        """Takes values that are shaped as the source's, and returns the result. For JAX, that is a new one."""
        with together(self._ranks):
            return self._refresh(values)

    def _refresh(self, values: Array) -> Any:
        framework = self._framework
        values = arguments.companion(framework, values, "values")
        if tuple(values.shape) != self._source_shape:
            raise ValueError(f"values must have the shape {self._source_shape}, not {tuple(values.shape)}")
        if framework.needs_gradient(values):
            raise ValueError("values requires a gradient, which a refresh does not carry: detach it")
        dtype = arguments.dtype_of(values, "values")
        if dtype != self._source_dtype:
            if _kind(dtype) > _kind(self._source_dtype):
                raise TypeError(f"values has the dtype {dtype}, which does not fit the source's {self._source_dtype}")
            values = framework.astype(values, self._source_dtype)

        matrix = dataclasses.replace(self._matrix, values=self._values_to_write())
        new = framework.export(framework.contiguous(values))
        with self._lock:
            try:
                self._plan.refresh(framework.stream()[0], new, framework.export(matrix.values))
            except LIBRARY_ERRORS as error:
                raise reworded(error, {"target.values": "the result"}) from None
        framework.mark_written(matrix.values)
        return self._result if framework.is_mutable else built(framework, matrix, self._result)

    def _values_to_write(self) -> Array:
        framework, first = self._framework, self._matrix.values
        if not framework.is_mutable:
            return framework.empty(first.shape, name_of_dtype(first.dtype))
        # The caller may have given the matrix another array, as SciPy's own methods do.
        values = arguments.source_of(self._result, "the result")[1].values
        if (values.shape, values.dtype) != (first.shape, first.dtype) or not framework.is_contiguous(values):
            raise ValueError("the result has lost its entries or its dtype, so it cannot be refreshed")
        framework.require_writable(values, "the result")
        return values


def _kind(dtype: str) -> int:
    return next(rank for rank, word in enumerate(("bool", "int", "float", "complex")) if word in dtype)


def built(framework: Framework, matrix: Matrix, like: Any) -> Any:
    if matrix.format == "dense":
        return matrix.values
    return Packed(matrix.values, matrix.columns) if matrix.format == "2:4" else framework.build(matrix, like)


def _index_for(framework: Framework, source: Matrix, request: Request, format: str) -> str:
    required = framework.required_index(format)
    if request.index_dtype is not None:
        index = arguments.dtype_name(request.index_dtype, "index_dtype", INDEX_TYPES)
        if required not in (None, index):
            raise ValueError(f"index_dtype must be {required}, since {framework.name} has no other for {format}")
        return index
    if required is not None or max(request.shape) > INT32_MAX:
        return required or "int64"
    if source.format in ("dense", "2:4"):
        return framework.default_index
    indices = (source.rows, source.columns)
    return max(name_of_dtype(array.dtype) for array in indices if array is not None)


def _block_for(source: Matrix, request: Request) -> tuple[int, int]:
    if request.blocksize is None and source.format != "bsr":
        raise ValueError('blocksize is needed for the format "bsr"')
    given = source.values.shape[1:] if request.blocksize is None else request.blocksize
    block = arguments.block_shape(given, "blocksize")
    if any(size % step for size, step in zip(request.shape, block, strict=True)):
        raise ValueError(f"blocksize {block} does not divide the shape {request.shape}")
    return block


def target_for(framework: Framework, source: Matrix, request: Request) -> Target:
    format = ("dense" if source.format == "2:4" else source.format) if request.format is None else request.format
    arguments.choice(format, FORMATS, "format")
    own = "bool" if source.values is None else name_of_dtype(source.values.dtype)
    dtype = own if request.dtype is None else arguments.dtype_name(request.dtype, "dtype")
    if "complex" in own and "complex" not in dtype and dtype != "bool":
        raise TypeError(f"dtype is {dtype}, which would lose the imaginary parts")
    target = Target(format, request.shape, dtype)

    if format != "dense" and len(request.shape) != 2:
        raise ValueError(f"the format {format!r} has two dimensions, and a has {len(request.shape)}: reshape it")
    if format in ("dense", "2:4"):
        if request.index_dtype is not None:
            raise ValueError(f"index_dtype is given, and the format {format!r} has no indices")
    elif format not in framework.formats:
        raise ValueError(f"format is {format!r}, which {framework.name} does not have")
    elif dtype not in framework.sparse_dtypes:
        raise TypeError(f"the sparse matrices of {framework.name} cannot hold {dtype}: choose another with dtype")
    else:
        target.index = _index_for(framework, source, request, format)
    if format == "bsr":
        target.block = _block_for(source, request)
    elif request.blocksize is not None:
        raise ValueError('blocksize is given, and format is not "bsr"')
    if request.out is not None:
        _check_out(framework, request, target)
    return target


def _check_out(framework: Framework, request: Request, target: Target) -> None:
    out = request.out
    if find_framework(out) is not framework or not framework.is_dense(out):
        raise TypeError(f"out must be a dense array of {framework}")
    framework.require_writable(out, "out")
    if target.format != "dense":
        raise ValueError(f"out is dense, and format is {target.format!r}")
    if tuple(out.shape) != target.shape:
        raise ValueError(f"out must have the shape {target.shape}, not {tuple(out.shape)}")
    if request.dtype is not None and target.dtype != name_of_dtype(out.dtype):
        raise TypeError(f"out must have the dtype {target.dtype}, not {name_of_dtype(out.dtype)}")
    target.dtype = arguments.dtype_of(out, "out")
    if layout_of(framework, out) is not None:
        target.out = out


def _gradient_is_due(framework: Framework, given: Any, rule: Fields, request: Request, target: Target) -> bool:
    if not framework.needs_gradient(given) or request.out is given or "ones" in rule or _kind(str(target.dtype)) < 2:
        return False
    for is_lost, cause in [
        (request.out is not None, "out"),
        (target.format == "2:4", 'the format "2:4"'),
        (rule.get("diagonal") == "DIAGONAL_LUMP", 'diagonal="lump"'),
    ]:
        if is_lost:
            raise ValueError(f"the input requires a gradient, which {cause} does not carry: detach it")
    return True


def _check_across_ranks(source: Matrix, rule: Fields, request: Request, target: Target, has_gradient: bool) -> None:
    for is_refused, cause in [
        (target.format != "csr", f"the format {target.format!r}"),
        (source.values is None, "values=None"),
        ("symmetric" in rule, "symmetric"),
        ("diagonal" in rule, "diagonal"),
        (request.return_inverse or request.return_origins, "return_inverse or return_origins"),
        (has_gradient, "an input that requires a gradient"),
    ]:
        if is_refused:
            raise ValueError(f"group cannot be combined with {cause}")


def follows_entries(framework: Framework, given: Any, request: Request) -> bool:
    """Whether positions in the source's values count, so that those must be contiguous."""
    asks = request.return_inverse or request.return_origins or request.return_refresh
    return asks or (framework.needs_gradient(given) and request.out is None)


def deliver(framework: Framework, given: Any, source: Matrix, rule: Fields, request: Request) -> Any:
    """Converts `source`, which was read from `given`, and returns all that was requested."""
    target = target_for(framework, source, request)
    has_gradient = _gradient_is_due(framework, given, rule, request, target)
    if request.ranks is not None:
        _check_across_ranks(source, rule, request, target, has_gradient)
        target.group = request.ranks.native
    if follows_entries(framework, given, request):
        if request.out is not None:
            raise ValueError("out cannot be combined with return_inverse, return_origins or return_refresh")
        if source.values is not None:
            source.values = framework.contiguous(source.values)
    if request.return_refresh:
        if source.values is None:
            raise ValueError("return_refresh needs values")
        rule["refreshable"] = 1
    # An entry's gradient is that of its destination, unless it has several or shares one other than by a sum.
    is_plain_route = rule.get("assembly") == "ASSEMBLE_SUM" and not {"symmetric", "selection_type"} & rule.keys()
    target.wants_destinations = request.return_inverse or has_gradient
    target.wants_origins = request.return_origins or (has_gradient and not is_plain_route)

    try:
        outcome = run(framework, source, rule, target)
    except LIBRARY_ERRORS as error:
        # Other ranks may have no wider indices to try again with.
        may_widen = target.index == "int32" and request.index_dtype is None and request.ranks is None
        if isinstance(error, OverflowError) and may_widen:
            return deliver(framework, given, source, rule, dataclasses.replace(request, index_dtype="int64"))
        raise reworded(error, request.words) from None

    if request.out is not None:
        if target.out is None:
            framework.assign(request.out, outcome.matrix.values)
        framework.mark_written(request.out)
        return request.out
    if has_gradient:
        from ._gradients import with_gradient

        result = with_gradient(framework, given, source, rule["assembly"], outcome)
    else:
        result = built(framework, outcome.matrix, given)

    extras = [outcome.destinations] if request.return_inverse else []
    extras += [outcome.origins] if request.return_origins else []
    extras += [Refresh(framework, source, outcome, result, request.ranks)] if request.return_refresh else []
    return (result, *extras) if extras else result

"""prune and prune_together."""

import functools
import itertools
import math
from collections.abc import Iterable
from typing import Any, Literal

from . import _arguments as arguments
from . import _native
from ._engine import LIBRARY_ERRORS, describe, exported_alike, layout_of, outline, reworded, run
from ._frameworks import Framework, find_framework, framework_of
from ._matrix import FORMATS, INT64_MAX, VALUE_TYPES, Array, Fields, Matrix, ValueType
from ._ranks import Ranks, is_sharded, own_shard, ranks_of, sharded_like, together
from ._repeats import repeatable
from ._results import Request, deliver, follows_entries, target_for

Format = Literal["dense", "csr", "csc", "coo", "bsr", "mask", "2:4"]
By = Literal["magnitude", "value", "smallest_magnitude", "smallest_value"]

# For each keyword that names a rule, the library's rule for each `per`.
RULES: dict[str, dict[str | None, str]] = {
    "threshold": {None: "KEEP_ABOVE"},
    "relative": {None: "KEEP_RELATIVE", "row": "KEEP_RELATIVE", "column": "KEEP_RELATIVE_PER_COLUMN"},
    "sparsity": {
        None: "KEEP_SPARSITY",
        "matrix": "KEEP_SPARSITY",
        "row": "KEEP_SPARSITY_PER_ROW",
        "column": "KEEP_SPARSITY_PER_COLUMN",
    },
    "top_k": {
        None: "KEEP_LARGEST",
        "matrix": "KEEP_LARGEST",
        "row": "KEEP_LARGEST_PER_ROW",
        "column": "KEEP_LARGEST_PER_COLUMN",
    },
    "n_of_m": {None: "KEEP_N_OF_M", "row": "KEEP_N_OF_M"},
}
SCORES = {
    "magnitude": "LARGEST_MAGNITUDE",
    "value": "LARGEST_VALUE",
    "smallest_magnitude": "SMALLEST_MAGNITUDE",
    "smallest_value": "SMALLEST_VALUE",
}
PRUNED_FORMATS = {**FORMATS, "mask": "DENSE"}
DIAGONALS = {"keep": "DIAGONAL_KEEP", "drop": "DIAGONAL_DROP", "lump": "DIAGONAL_LUMP"}


@repeatable
def prune(
    a: Any,
    *,
    threshold: float | None = None,
    relative: float | None = None,
    sparsity: float | None = None,
    top_k: int | None = None,
    n_of_m: tuple[int, int] | None = None,
    per: Literal["matrix", "row", "column"] | None = None,
    by: By = "magnitude",
    scores: Array = None,
    row_scale: Array = None,
    column_scale: Array = None,
    block: tuple[int, int] | None = None,
    mask: Array = None,
    band: tuple[int | None, int | None] | None = None,
    diagonal: Literal["keep", "drop", "lump"] | None = None,
    format: Format | None = None,
    blocksize: tuple[int, int] | None = None,
    dtype: Any = None,
    index_dtype: Any = None,
    out: Array = None,
    return_inverse: bool = False,
    return_origins: bool = False,
    return_refresh: bool = False,
) -> Any:
    """Keeps the entries of `a` that a rule chooses. The keywords that `convert` has too mean the same.

    Every element of a dense `a` is an entry, and its leading dimensions are a batch of matrices. Duplicates are summed
    first. In a ranking NaN is the largest, and ties keep the earlier entry.

    Args:
        threshold: Keeps scores above it, after rounding it to their type as `abs(a) > threshold` does.
        relative: Keeps scores of at least this share of the largest of their row or column.
        sparsity: Drops the `round(sparsity * n)` lowest of n scores.
        top_k: Keeps so many of the highest scores.
        n_of_m: Keeps the n highest scores of every m columns of a row.
        per: What each ranking covers. By default the matrix, or for `relative` the row.
        by: What makes a score high. Where the smallest count, a threshold keeps those below it.
        scores: What is judged in place of the values of `a`, in their shape.
        row_scale, column_scale: Factors for the scores, none of them negative.
        block: Judges blocks of this shape as a whole, by their Euclidean norm.
        mask: Bools in the shape of the values of `a`. Only the entries that it marks take part.
        band: The least and the greatest column - row that take part. None leaves a side open.
        diagonal: Leaves the diagonal out of the rule, and keeps or drops it. "lump" adds to it what its row drops.
        format: As for `convert`; or "mask" for bools in the shape of the values of `a`; or "2:4" for a `Packed`.
        out: A dense array for the result. It may be `a`.

    >>> w = np.array([[0.1, -4.0, 3.0, 0.2], [-2.0, 0.3, 0.0, 0.4]])
    >>> sprocket.prune(w, sparsity=0.75)
    array([[ 0., -4.,  3.,  0.],
           [ 0.,  0.,  0.,  0.]])
    >>> sprocket.prune(w, threshold=1.0, format="csr").data
    array([-4.,  3., -2.])
    >>> sprocket.prune(w, top_k=1, per="row", by="value", format="mask")
    array([[False, False,  True, False],
           [False, False, False,  True]])
    """
    framework, source = arguments.source_of(a)
    if format is None and out is not None:
        format = "dense"
    if format == "bsr" and blocksize is None:
        blocksize = block
    request = Request(
        source.shape, format, blocksize, dtype, index_dtype, out, return_inverse, return_origins, return_refresh
    )
    rules = {"threshold": threshold, "relative": relative, "sparsity": sparsity, "top_k": top_k, "n_of_m": n_of_m}
    rule = _keep(rules, per)
    if "keep" in rule:
        rule.update(_scoring(framework, source, by, row_scale, column_scale, block))
    elif mask is None and band is None and diagonal is None:
        raise TypeError(f"prune needs one of {', '.join(rules)}, mask, band and diagonal")
    elif by != "magnitude" or any(given is not None for given in (per, scores, row_scale, column_scale, block)):
        raise ValueError(f"per, by, scores, row_scale, column_scale and block need one of {', '.join(rules)}")
    _narrow(rule, mask is not None, band, diagonal)
    if len(source.shape) > 2:
        if per == "column":
            raise ValueError('per is "column", which a batch of matrices does not have: swap its last two dimensions')
        rule["batch"] = math.prod(source.shape[:-2])

    judged = _add_companions(framework, a, source, request, rule, scores, mask)
    if threshold is not None and row_scale is None and column_scale is None and block is None:
        rule["threshold"] = _rounded(rule["threshold"], VALUE_TYPES[judged])
    return _deliver(framework, a, source, rule, request)


def prune_together(
    tensors: Iterable[Any],
    *,
    sparsity: float | None = None,
    top_k: int | None = None,
    by: By = "magnitude",
    scores: Iterable[Array] | None = None,
    format: Format | None = None,
    inplace: bool = False,
    group: Any = None,
) -> list[Any]:
    """Prunes several arrays or matrices by one exact ranking over all their entries, and returns a list.

    They may differ in shape, format and dtype, and are never concatenated. Ties keep the entry of the earlier one.
    The keywords are those of `prune`, with an array of `scores` for each.

    Args:
        tensors: All of one library, on one device.
        inplace: Whether to prune the arrays themselves, which must be dense. An element that several share counts
            for each, and stays only if each keeps it.
        group: A group of torch.distributed or a communicator of mpi4py, all of whose ranks make this call. The ranking
            covers the tensors of all, and ties keep the entry of the earlier rank. FSDP's count by their shards.

    >>> layers = [np.array([[5.0, 1.0], [2.0, 6.0]]), np.array([3.0, 4.0])]
    >>> _ = sprocket.prune_together(layers, sparsity=0.5, inplace=True)
    >>> [layer.tolist() for layer in layers]
    [[[5.0, 0.0], [0.0, 6.0]], [0.0, 4.0]]
    """
    ranks = ranks_of(group)
    with together(ranks):
        rule = _keep({"sparsity": sparsity, "top_k": top_k}, None)
        if "keep" not in rule:
            raise TypeError("prune_together needs sparsity or top_k")
        rule["by"] = arguments.choice(by, SCORES, "by")
        if hasattr(tensors, "shape"):
            raise TypeError("tensors must be a list of arrays, not one array")
        tensors = list(tensors)
        all_scores = [None] * len(tensors) if scores is None else list(scores)
        if inplace and len(set(map(id, tensors))) != len(tensors):
            raise ValueError("tensors holds an array twice, so it cannot be pruned in place")
        if ranks is None:
            return _prune_all(tensors, all_scores, rule, format, inplace, None) if tensors or all_scores else []

        shards = [own_shard(a, ranks, f"tensors[{number}]") for number, a in enumerate(tensors)]
        all_scores = [own_shard(each, ranks, f"scores[{number}]") for number, each in enumerate(all_scores)]
        if any(map(is_sharded, tensors)) and format not in (None, "dense", "mask"):
            raise ValueError(f"a sharded tensor stays dense, and format is {format!r}")
        pruned = _prune_all(shards, all_scores, rule, format, inplace, ranks)
        return tensors if inplace else list(map(sharded_like, tensors, pruned))


def _prune_all(
    tensors: list[Any], all_scores: list[Any], rule: Fields, format: str | None, inplace: bool, ranks: Ranks | None
) -> list[Any]:
    if len(all_scores) != len(tensors):
        raise ValueError(f"scores must have an array for each of the {len(tensors)} tensors, not {len(all_scores)}")
    if inplace and format not in (None, "dense"):
        raise ValueError(f"inplace keeps the arrays dense, and format is {format!r}")

    # Everything is checked before anything is changed.
    framework = arguments.source_of(tensors[0], "tensors[0]")[0] if tensors else _any_framework()
    members: list[tuple[Fields, Fields]] = []
    dtypes, deliveries = set(), []
    for number, (a, own_scores) in enumerate(zip(tensors, all_scores, strict=True)):
        keyword = f"tensors[{number}]"
        if inplace and own_scores is None and _is_layer(framework, a):
            # The GPU is idle until all are described, so the usual case takes a shorter way.
            framework.require_writable(a, keyword)
            dtypes.add(dtype := arguments.dtype_of(a, keyword))
            members.append(({**_layer_outline(a.shape, dtype), "values": framework.export(a)}, {}))
            continue
        source, request = _member(framework, a, keyword, format, inplace)
        own: Fields = {"assembly": "ASSEMBLE_SUM"}
        dtypes.add(_add_companions(framework, a, source, request, own, own_scores, None))
        members.append((describe(framework, source), own))
        deliveries.append((a, source, own, request))

    # Scores are read, and copies written back, after other arrays have changed. Where that counts, decide first.
    has_others = inplace and any(source.values is not a or "scores" in own for a, source, own, _ in deliveries)
    if has_others and _may_overlap(framework, [*tensors, *all_scores]):
        members.clear()
        deliveries.clear()
        for a, mask in zip(tensors, _prune_all(tensors, all_scores, rule, "mask", False, ranks), strict=True):
            prune(a, mask=mask, out=a)
        return tensors

    try:
        ranking = _rank(framework.queue(), rule, dtypes, members, ranks)
        if not inplace:
            return [
                _deliver(framework, a, source, dict(own, keep="KEEP_RANKED", ranking=ranking, member=number), request)
                for number, (a, source, own, request) in enumerate(deliveries)
            ]
        try:
            ranking.prune_in_place()
        finally:
            for a in tensors:
                framework.mark_written(a)
    except LIBRARY_ERRORS as error:
        raise reworded(error, {}) from None
    for a, source, _, _ in deliveries:
        if source.values is not a:
            framework.assign(a, source.values)
    return tensors


def _is_layer(framework: Framework, a: Any) -> bool:
    return find_framework(a) is framework and framework.is_dense(a) and a.ndim != 0 and framework.is_contiguous(a)


def _may_overlap(framework: Framework, arrays: list[Any]) -> bool:
    spans = sorted(framework.span(a) for a in arrays if find_framework(a) is framework and 0 not in a.shape)
    return any(start < end for (_, end), (start, _) in itertools.pairwise(spans))


@functools.lru_cache
def _layer_outline(shape: tuple[int, ...], dtype: str) -> Fields:
    return outline("dense", shape, dtype)


def _any_framework() -> Framework:
    import numpy

    return framework_of(numpy.empty(0), "")


def _rank(
    queue: _native.Queue, rule: Fields, dtypes: set[str], members: list[tuple[Fields, Fields]], ranks: Ranks | None
) -> _native.Ranking:
    if ranks is not None:
        holders = ranks.totals([dtype in dtypes for dtype in VALUE_TYPES])
        dtypes = {dtype for dtype, count in zip(VALUE_TYPES, holders, strict=True) if count}
    score_type = VALUE_TYPES[_common_score_type(dtypes)].enumerator
    return _native.Ranking(queue, rule, score_type, None if ranks is None else ranks.native, members)


def _member(framework: Framework, a: Any, keyword: str, format: str | None, inplace: bool) -> tuple[Matrix, Request]:
    own, source = arguments.source_of(a, keyword)
    if own is not framework:
        raise TypeError(f"{keyword} belongs to {own}, and tensors[0] to {framework}")
    if inplace:
        if source.format != "dense":
            raise TypeError(f"inplace needs dense arrays, and {keyword} is sparse")
        framework.require_writable(a, keyword)
        if layout_of(framework, a) is None:
            source.values = framework.copy(a)
    request = Request(source.shape, format, out=a if inplace else None)
    if not inplace and format != "mask":
        target_for(framework, source, request)
    return source, request


def _common_score_type(dtypes: set[str]) -> str:
    real = {{"complex64": "float32", "complex128": "float64"}.get(dtype, dtype) for dtype in dtypes}
    if len(real) == 1:
        return real.pop()
    return "float32" if all(VALUE_TYPES[dtype].bytes <= 2 or dtype == "float32" for dtype in real) else "float64"


def _keep(rules: dict[str, Any], per: str | None) -> Fields:
    given = [keyword for keyword, value in rules.items() if value is not None]
    if not given:
        return {}
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} are each a rule of their own: give one")
    keyword, value = given[0], rules[given[0]]
    if per is not None and keyword == "threshold":
        raise ValueError("per is given, and a threshold ranks nothing")
    rule: Fields = {"keep": arguments.choice(per, RULES[keyword], f"with {keyword}, per")}
    match keyword:
        case "threshold":
            rule["threshold"] = arguments.real(value, keyword)
        case "relative":
            rule["threshold"] = arguments.share(value, keyword)
        case "sparsity":
            rule["sparsity"] = arguments.share(value, keyword)
        case "top_k":
            rule["count"] = arguments.integer(value, keyword)
        case "n_of_m":
            rule["count"], rule["group"] = arguments.pair(value, keyword)
            if not rule["count"] <= rule["group"] > 0:
                raise ValueError(f"n_of_m needs a positive m, and an n of at most m, not {value}")
    return rule


def _scoring(framework: Framework, source: Matrix, by: str, row_scale: Any, column_scale: Any, block: Any) -> Fields:
    fields: Fields = {"by": arguments.choice(by, SCORES, "by")}
    if block is not None:
        fields["block_height"], fields["block_width"] = arguments.block_shape(block, "block")

    scales = {}
    for keyword, given, shape in [
        ("row_scale", row_scale, source.shape[:-1] or (1,)),
        ("column_scale", column_scale, source.shape[-1:]),
    ]:
        if given is not None:
            scale = arguments.companion(framework, given, keyword)
            if tuple(scale.shape) not in (shape, shape[-1:]):
                raise ValueError(f"{keyword} must have the shape {shape}, not {tuple(scale.shape)}")
            if "complex" in arguments.dtype_of(scale, keyword):
                raise TypeError(f"{keyword} must be real")
            scales[keyword] = scale if tuple(scale.shape) == shape else framework.xp.broadcast_to(scale, shape)
    if scales:
        dtype = _common_score_type({arguments.dtype_of(scale, keyword) for keyword, scale in scales.items()})
        for keyword, scale in scales.items():
            scale = scale if arguments.dtype_of(scale, keyword) == dtype else framework.astype(scale, dtype)
            fields[keyword] = framework.export(framework.contiguous(scale))
            fields["scale_type"] = VALUE_TYPES[arguments.dtype_of(scale, keyword)].enumerator
    return fields


def _narrow(rule: Fields, has_mask: bool, band: Any, diagonal: str | None) -> None:
    """A mask or a band is the rule if there is no other, and otherwise narrows what that sees."""
    rule["assembly"] = "ASSEMBLE_SUM"
    if has_mask and diagonal is not None and band is None and "keep" not in rule:
        band = (None, None)  # as the rule itself, the mask would come before the diagonal
    if band is not None:
        lowest, highest = arguments.two(band, "band")
        least = -INT64_MAX - 1
        rule["lowest_diagonal"] = least if lowest is None else arguments.integer(lowest, "band", least)
        rule["highest_diagonal"] = INT64_MAX if highest is None else arguments.integer(highest, "band", least)
        if rule["lowest_diagonal"] > rule["highest_diagonal"]:
            raise ValueError(f"band must not end below its start, as {band} does")
        rule.update({"band_side": "INSIDE"} if "keep" in rule else {"keep": "KEEP_BAND"})
    if has_mask:
        rule.update({"mask_side": "INSIDE"} if "keep" in rule else {"keep": "KEEP_MASK"})
    if diagonal is not None:
        rule["diagonal"] = arguments.choice(diagonal, DIAGONALS, "diagonal")


def _add_companions(
    framework: Framework, a: Any, source: Matrix, request: Request, rule: Fields, scores: Any, mask: Any
) -> str:
    """Puts the scores and the mask into the rule, and returns the dtype of what is judged."""
    arrays = {}
    for keyword, given in [("scores", scores), ("mask", mask)]:
        if given is not None:
            array = arrays[keyword] = arguments.companion(framework, given, keyword)
            if tuple(array.shape) != tuple(source.values.shape):
                raise ValueError(
                    f"{keyword} must have the shape {tuple(source.values.shape)}, not {tuple(array.shape)}"
                )
    if mask is not None and arguments.dtype_of(arrays["mask"], "mask") != "bool":
        arrays["mask"] = arrays["mask"] != 0
    judged = arguments.dtype_of(arrays.get("scores", source.values), "scores")
    if scores is not None:
        rule["score_type"] = VALUE_TYPES[judged].enumerator
    if arrays:
        if follows_entries(framework, a, request) or (request.format == "mask" and source.format != "dense"):
            source.values = framework.contiguous(source.values)
        rule.update(zip(arrays, exported_alike(framework, source, arrays.values()), strict=True))
    return judged


def _rounded(number: float, to: ValueType) -> float:
    if not to.digits or math.isinf(number):
        return number
    exponent = max(math.frexp(number)[1], to.exponents[0]) - to.digits
    digits = round(math.ldexp(number, -exponent))
    overflows = exponent + abs(digits).bit_length() > to.exponents[1]
    return math.copysign(math.inf, number) if overflows else math.ldexp(digits, exponent)


def _deliver(framework: Framework, a: Any, source: Matrix, rule: Fields, request: Request) -> Any:
    if request.format is not None:
        arguments.choice(request.format, PRUNED_FORMATS, "format")
    if request.format == "2:4" and (rule.get("count"), rule.get("group")) != (2, 4):
        raise ValueError('the format "2:4" needs n_of_m=(2, 4)')
    if request.format != "mask":
        return deliver(framework, a, source, rule, request)

    if request.return_inverse or request.return_origins or request.return_refresh:
        raise ValueError('the format "mask" has no return_inverse, return_origins or return_refresh')
    if source.format in ("dense", "2:4"):
        request.format, request.dtype = "dense", "bool" if request.dtype is None else request.dtype
        return deliver(framework, a, source, {**rule, "ones": 1}, request)
    if request != Request(source.shape, "mask"):
        raise ValueError('for a sparse matrix, the format "mask" has no blocksize, dtype, index_dtype or out')
    source.values = framework.contiguous(source.values)
    target = target_for(framework, source, Request(source.shape, "csr" if source.format == "bsr" else None))
    target.dtype, target.wants_destinations = None, True
    try:
        return run(framework, source, rule, target).destinations >= 0
    except LIBRARY_ERRORS as error:
        raise reworded(error, {}) from None

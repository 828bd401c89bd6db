"""prune."""

import math
from typing import Any, Literal

from . import _arguments as arguments
from ._convert import Format, matrix_of
from ._engine import exported_alike
from ._matrix import INT64_MAX, VALUE_TYPES, Array, Fields, ValueType
from ._results import Request, deliver

# For each keyword that names a rule, the library's rule for each `per`.
RULES: dict[str, dict[str | None, str]] = {
    "threshold": {None: "KEEP_ABOVE"},
    "relative": {None: "KEEP_RELATIVE", "row": "KEEP_RELATIVE"},
    "top_k": {None: "KEEP_LARGEST", "matrix": "KEEP_LARGEST", "row": "KEEP_LARGEST_PER_ROW"},
    "n_of_m": {None: "KEEP_N_OF_M", "row": "KEEP_N_OF_M"},
}


def prune(
    a: Any,
    *,
    threshold: float | None = None,
    relative: float | None = None,
    top_k: int | None = None,
    n_of_m: tuple[int, int] | None = None,
    per: Literal["matrix", "row"] | None = None,
    mask: Array = None,
    band: tuple[int | None, int | None] | None = None,
    format: Format | None = None,
    blocksize: tuple[int, int] | None = None,
    index_dtype: Any = None,
    return_refresh: bool = False,
) -> Any:
    """Keeps the entries of `a` that a rule chooses. The keywords that `convert` has too mean the same.

    Every element of a dense `a` is an entry. Duplicates are summed first.
    In a ranking NaN is the largest, and ties keep the earlier entry.

    Args:
        threshold: Keeps magnitudes above it, after rounding it to their type as `abs(a) > threshold` does.
        relative: Keeps magnitudes of at least this share of the largest of their row.
        top_k: Keeps so many of the highest magnitudes.
        n_of_m: Keeps the n highest magnitudes of every m columns of a row.
        per: What each ranking covers. By default the matrix, or for `relative` the row.
        mask: Bools in the shape of the values of `a`. Keeps the entries that it marks.
        band: Keeps entries whose column - row lies between these two. None leaves a side open.

    >>> w = np.array([[0.1, -4.0, 3.0, 0.2], [-2.0, 0.3, 0.0, 0.4]])
    >>> sprocket.prune(w, threshold=1.0, format="csr").data
    array([-4.,  3., -2.])
    >>> sprocket.prune(w, top_k=1, per="row")
    array([[ 0., -4.,  0.,  0.],
           [-2.,  0.,  0.,  0.]])
    """
    framework, source = matrix_of(a)
    rules = {"threshold": threshold, "relative": relative, "top_k": top_k, "n_of_m": n_of_m}
    rule = _keep(rules, per)
    if ("keep" in rule) + (mask is not None) + (band is not None) != 1:
        raise TypeError(f"prune needs one of {', '.join(rules)}, mask and band")
    if "keep" not in rule and per is not None:
        raise ValueError("per is given, and a mask or a band ranks nothing")
    rule["assembly"] = "ASSEMBLE_SUM"
    if threshold is not None:
        rule["threshold"] = _rounded(rule["threshold"], VALUE_TYPES[arguments.dtype_of(source.values, "a")])
    if band is not None:
        rule.update(_band(band))
    if mask is not None:
        mask = arguments.companion(framework, mask, "mask")
        if tuple(mask.shape) != tuple(source.values.shape):
            raise ValueError(f"mask must have the shape {tuple(source.values.shape)}, not {tuple(mask.shape)}")
        if return_refresh:
            source.values = framework.contiguous(source.values)
        mask = mask if arguments.dtype_of(mask, "mask") == "bool" else mask != 0
        rule.update(keep="KEEP_MASK", mask=exported_alike(framework, source, [mask])[0])
    return deliver(framework, a, source, rule, Request(source.shape, format, blocksize, index_dtype, return_refresh))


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
        case "top_k":
            rule["count"] = arguments.integer(value, keyword)
        case "n_of_m":
            rule["count"], rule["group"] = arguments.pair(value, keyword)
            if not rule["count"] <= rule["group"] > 0:
                raise ValueError(f"n_of_m needs a positive m, and an n of at most m, not {value}")
    return rule


def _band(band: Any) -> Fields:
    least = -INT64_MAX - 1
    lowest, highest = arguments.two(band, "band")
    lowest = least if lowest is None else arguments.integer(lowest, "band", least)
    highest = INT64_MAX if highest is None else arguments.integer(highest, "band", least)
    if lowest > highest:
        raise ValueError(f"band must not end below its start, as {band} does")
    return {"keep": "KEEP_BAND", "lowest_diagonal": lowest, "highest_diagonal": highest}


def _rounded(number: float, to: ValueType) -> float:
    if not to.digits or math.isinf(number):
        return number
    exponent = max(math.frexp(number)[1], to.exponents[0]) - to.digits
    digits = round(math.ldexp(number, -exponent))
    overflows = exponent + abs(digits).bit_length() > to.exponents[1]
    return math.copysign(math.inf, number) if overflows else math.ldexp(digits, exponent)

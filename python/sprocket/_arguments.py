"""Checks what callers pass, and says what is wrong in their own words."""

import math
import operator
from collections.abc import Mapping
from typing import Any, TypeVar

from ._frameworks import Framework, find_framework, framework_of
from ._frameworks.base import name_of_dtype
from ._matrix import INDEX_TYPES, INT32_MAX, INT64_MAX, VALUE_TYPES, Array, Matrix, Packed

T = TypeVar("T")


def choice(given: Any, choices: Mapping[Any, T], keyword: str) -> T:
    if (given is not None and not isinstance(given, str)) or given not in choices:
        listed = ", ".join(repr(name) for name in choices if name is not None)
        raise ValueError(f"{keyword} must be one of {listed}, not {given!r}")
    return choices[given]


def integer(given: Any, keyword: str, least: int = 0, most: int = INT64_MAX) -> int:
    try:
        number = operator.index(given)
    except TypeError:
        raise TypeError(f"{keyword} takes integers, not {given!r}") from None
    if number < least:
        raise ValueError(f"{keyword} must be at least {least}, not {number}")
    if number > most:
        raise OverflowError(f"{keyword} must be at most {most}, not {number}")
    return number


def two(given: Any, keyword: str) -> tuple[Any, Any]:
    try:
        first, second = given
    except (TypeError, ValueError):
        raise TypeError(f"{keyword} must be a pair, not {given!r}") from None
    return first, second


def pair(given: Any, keyword: str, least: int = 0, most: int = INT64_MAX) -> tuple[int, int]:
    first, second = two(given, keyword)
    return integer(first, keyword, least, most), integer(second, keyword, least, most)


def block_shape(given: Any, keyword: str) -> tuple[int, int]:
    return pair(given, keyword, 1, INT32_MAX)


def real(given: Any, keyword: str) -> float:
    try:
        is_nan = math.isnan(given)
    except TypeError:
        raise TypeError(f"{keyword} must be a real number, not {given!r}") from None
    if is_nan:
        raise ValueError(f"{keyword} is NaN")
    return float(given)


def share(given: Any, keyword: str) -> float:
    number = real(given, keyword)
    if not 0 <= number <= 1:
        raise ValueError(f"{keyword} must be between 0 and 1, not {given}")
    return number


def dtype_name(given: Any, keyword: str, known: Mapping[str, Any] = VALUE_TYPES) -> str:
    """Of any framework's dtype, or anything that NumPy takes for one."""
    if type(given).__module__ == "torch":
        name = name_of_dtype(given)
    elif isinstance(given, str) and given in known:
        name = given
    else:
        import numpy

        try:
            name = name_of_dtype(numpy.dtype(given))
        except TypeError:
            name = repr(given)
    if name not in known:
        raise TypeError(f"{keyword} must be one of {', '.join(known)}, not {name}")
    return name


def dtype_of(array: Array, keyword: str) -> str:
    name = name_of_dtype(array.dtype)
    if name not in VALUE_TYPES:
        raise TypeError(f"{keyword} has the dtype {name}, which Sprocket does not take")
    return name


def companion(framework: Framework, given: Any, keyword: str) -> Array:
    """An array that goes with a matrix. A list or an array of NumPy's is copied to the matrix's device."""
    own = find_framework(given)
    if own is not framework:
        import numpy

        if own is not None and not isinstance(given, numpy.ndarray):
            raise TypeError(f"{keyword} belongs to {own}, and the matrix to {framework}")
        array = numpy.array(given)
        dtype_of(array, keyword)
        return framework.from_host(array)
    if not framework.is_dense(given):
        raise TypeError(f"{keyword} must be a dense array")
    return given


def index_vector(framework: Framework, array: Array, keyword: str) -> Array:
    if array.ndim != 1:
        raise ValueError(f"{keyword} must have one dimension, not {array.ndim}")
    name = name_of_dtype(array.dtype)
    if name in INDEX_TYPES:
        return array
    # An empty list becomes an array of floats.
    if "int" not in name and array.shape[0] != 0:
        raise TypeError(f"{keyword} must hold integers, not {name}")
    return framework.astype(array, "int64")


def source_of(a: Any, keyword: str = "a") -> tuple[Framework, Matrix]:
    if isinstance(a, Packed):
        return _packed_source(a, keyword)
    framework = framework_of(a, keyword)
    if framework.is_dense(a):
        if a.ndim == 0:
            raise ValueError(f"{keyword} has no dimensions")
        matrix = Matrix("dense", tuple(a.shape), a)
    elif a.ndim != 2:
        raise ValueError(f"{keyword} is sparse, so it must have two dimensions, not {a.ndim}")
    else:
        matrix = framework.read(a, keyword)
        _check_lengths(framework, matrix, keyword)
    dtype_of(matrix.values, keyword)
    return framework, matrix


def _packed_source(a: Packed, keyword: str) -> tuple[Framework, Matrix]:
    framework = framework_of(a.values, f"{keyword}.values")
    values = companion(framework, a.values, f"{keyword}.values")
    positions = companion(framework, a.positions, f"{keyword}.positions")
    dtype_of(values, f"{keyword}.values")
    bits = 8 * math.prod(positions.shape) * VALUE_TYPES[dtype_of(positions, f"{keyword}.positions")].bytes
    if values.ndim != 2 or bits != 2 * math.prod(values.shape):
        raise ValueError(f"{keyword} must have a matrix of values, and two bits of positions for each")
    return framework, Matrix("2:4", (values.shape[0], 2 * values.shape[1]), values, columns=positions)


def _check_lengths(framework: Framework, matrix: Matrix, keyword: str) -> None:
    """The library cannot see where an array ends."""
    block = matrix.values.shape[1:] if matrix.format == "bsr" else ()
    fits = matrix.values.ndim == (3 if matrix.format == "bsr" else 1) and 0 not in block
    for name in ("offsets", "rows", "columns"):
        array = getattr(matrix, name)
        if fits and array is not None:
            setattr(matrix, name, index_vector(framework, array, f"each index array of {keyword}"))
            lines = matrix.shape[matrix.format == "csc"]
            length = -(-lines // (block[0] if block else 1)) + 1 if name == "offsets" else matrix.values.shape[0]
            fits = array.shape[0] == length
    if not fits:
        raise ValueError(f"the arrays of {keyword} do not fit its shape, or each other")

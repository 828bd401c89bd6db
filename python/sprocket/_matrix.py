"""What the adapters and the engine hand each other: the arrays of a matrix, and the names of types."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Array = Any
"""A dense array of NumPy, CuPy, PyTorch or JAX."""
Fields = dict[str, Any]
"""A struct of the C API."""

INT32_MAX = 2**31 - 1
INT64_MAX = 2**63 - 1

FORMATS = {"dense": "DENSE", "csr": "CSR", "csc": "CSC", "coo": "COO", "bsr": "BSR", "2:4": "PACKED_2_4"}
INDEX_TYPES = {"int32": "INDEX32", "int64": "INDEX64"}


class ValueType(NamedTuple):
    enumerator: str
    bytes: int
    digits: int = 0  # binary, of a floating type
    exponents: tuple[int, int] = (0, 0)  # of its normal numbers, as math.frexp gives them


VALUE_TYPES = {
    "bool": ValueType("BOOL", 1),
    "int8": ValueType("INT8", 1),
    "int16": ValueType("INT16", 2),
    "int32": ValueType("INT32", 4),
    "int64": ValueType("INT64", 8),
    "uint8": ValueType("UINT8", 1),
    "uint16": ValueType("UINT16", 2),
    "uint32": ValueType("UINT32", 4),
    "uint64": ValueType("UINT64", 8),
    "float8_e4m3fn": ValueType("FLOAT8_E4M3", 1, 4, (-5, 9)),
    "float8_e5m2": ValueType("FLOAT8_E5M2", 1, 3, (-13, 16)),
    "float16": ValueType("FLOAT16", 2, 11, (-13, 16)),
    "bfloat16": ValueType("BFLOAT16", 2, 8, (-125, 128)),
    "float32": ValueType("FLOAT32", 4, 24, (-125, 128)),
    "float64": ValueType("FLOAT64", 8, 53, (-1021, 1024)),
    "complex64": ValueType("COMPLEX64", 8, 24, (-125, 128)),
    "complex128": ValueType("COMPLEX128", 16, 53, (-1021, 1024)),
}


@dataclass(slots=True)
class Matrix:
    """A dense one may have any number of dimensions. The values of BSR have three: block, row and column."""

    format: str
    shape: tuple[int, ...]
    values: Array = None
    offsets: Array = None
    rows: Array = None
    columns: Array = None
    known: str = "KNOWN_NOTHING"
    coordinates: Array = None  # the one array that `rows` and `columns` are views of, for PyTorch


class Packed(NamedTuple):
    """Two of every four elements of a matrix, in the layout of CUTLASS and of PyTorch's semi-structured tensors."""

    values: Array
    """Rows x columns / 2."""
    positions: Array
    """Two bits for each value: int16 for values of two bytes, and int32 for those of one."""

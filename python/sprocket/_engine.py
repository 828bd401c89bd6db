"""Runs one conversion through the C API: describe, plan, count, allocate, fill."""

import math
import re
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass

from . import _native
from ._frameworks import Framework
from ._frameworks.base import name_of_dtype
from ._matrix import FORMATS, INDEX_TYPES, INT32_MAX, VALUE_TYPES, Array, Fields, Matrix

LIBRARY_ERRORS = (ValueError, OverflowError)

# The library's sentences name its structs' fields. Most of a rule's are keywords too.
WORDS = {
    "source.offsets": "the array of offsets",
    "source.row_indices": "the row index",
    "source.column_indices": "the column index",
    "source.entries": "the number of entries",
    "target.index_type": "index_dtype",
    "target.offset_type": "index_dtype",
    "target.value_type": "dtype",
    "target.values": "out",
    "target.format": "format",
    "target.block_height": "blocksize",
    "rule.assembly": "duplicates",
    "rule.keep": "the rule",
    "rule.selected_rows": "rows",
    "rule.selected_columns": "columns",
    "rule.block_height": "block",
    "rule.refreshable": "return_refresh",
    "rule.traces": "return_inverse, return_origins or a gradient",
}


def reworded(error: Exception, words: Mapping[str, str]) -> Exception:
    def word(found: re.Match[str]) -> str:
        return words.get(found[0]) or WORDS.get(found[0]) or found[1] or found[2].lower()

    return type(error)(re.sub(r"\b(?:source|rule|target)\.(\w+)|\bSPROCKET_(?:\w+_)?(\w+)", word, str(error)))


@dataclass(slots=True)
class Target:
    format: str
    shape: tuple[int, ...]
    dtype: str | None  # None for no values
    index: str = "int64"
    block: tuple[int, int] | tuple[()] = ()
    out: Array = None  # for a dense one, in a layout that the library takes
    wants_origins: bool = False
    wants_destinations: bool = False
    group: _native.Group | None = None  # if it is one rank's rows


@dataclass(slots=True)
class Outcome:
    matrix: Matrix
    plan: _native.Plan | _native.Exchange
    origins: Array = None
    destinations: Array = None


Structs = tuple[Fields, Fields, Fields]
"""The source, the rule and the target."""


@dataclass(slots=True)
class Job:
    framework: Framework
    structs: Structs
    target: Target


recording: ContextVar[list[Job] | None] = ContextVar("recording", default=None)
"""If set, it gets the job of each run."""


def layout_of(framework: Framework, array: Array, format: str = "dense") -> Fields | None:
    """The fields for the strides of a matrix's values, or None if the library does not take them."""
    if framework.is_contiguous(array):
        return {}
    strides = framework.strides(array)
    if strides is not None and format == "dense" and array.ndim == 2:
        if strides[1] == 1 and strides[0] >= array.shape[1]:
            return {"leading_dimension": strides[0]}
        if strides[0] == 1 and strides[1] >= array.shape[0]:
            return {"leading_dimension": strides[1], "order": "COLUMN_MAJOR"}
    if format == "bsr" and strides == (array.shape[1] * array.shape[2], 1, array.shape[1]):
        return {"order": "COLUMN_MAJOR"}
    return None


def exported_alike(framework: Framework, source: Matrix, arrays: Iterable[Array]) -> list[_native.Array]:
    """Exports arrays that go with a source's values, and must lie as those do. This may copy all of them."""
    arrays = list(arrays)
    if not all(map(framework.is_contiguous, [source.values, *arrays])):
        strides = framework.strides(source.values)
        is_taken = layout_of(framework, source.values, source.format) is not None
        if not is_taken or any(framework.strides(array) != strides for array in arrays):
            source.values = framework.contiguous(source.values)
            arrays = [framework.contiguous(array) for array in arrays]
    return [framework.export(array) for array in arrays]


def exported_indices(framework: Framework, arrays: Mapping[str, Array], lines: int = 0) -> tuple[str, Fields]:
    """Exports index arrays in one type, which is wide enough for so many lines."""
    is_wide = lines > INT32_MAX or any(name_of_dtype(array.dtype) == "int64" for array in arrays.values())
    dtype = "int64" if is_wide else "int32"
    fields = {}
    for name, array in arrays.items():
        if name_of_dtype(array.dtype) != dtype:
            array = framework.astype(array, dtype)
        if name_of_dtype(array.dtype) != dtype:
            raise OverflowError(f"the shape needs 64-bit indices, which {framework.name} is not set to have")
        fields[name] = framework.export(framework.contiguous(array))
    return INDEX_TYPES[dtype], fields


def outline(format: str, shape: tuple[int, ...], dtype: str | None, block: tuple[int, ...] = ()) -> Fields:
    fields = {
        "format": FORMATS[format],
        "rows": math.prod(shape[:-1]),
        "columns": shape[-1],
        "value_type": "PATTERN" if dtype is None else VALUE_TYPES[dtype].enumerator,
    }
    if block:
        fields["block_height"], fields["block_width"] = block
    return fields


def _index_arrays(matrix: Matrix) -> Fields:
    arrays = {"offsets": matrix.offsets, "row_indices": matrix.rows, "column_indices": matrix.columns}
    return {name: array for name, array in arrays.items() if array is not None}


def describe(framework: Framework, source: Matrix) -> Fields:
    values = source.values
    dtype = None if values is None else name_of_dtype(values.dtype)
    fields = outline(source.format, source.shape, dtype, values.shape[1:] if source.format == "bsr" else ())
    if values is not None:
        layout = layout_of(framework, values, source.format)
        fields.update(layout or {}, values=framework.export(framework.copy(values) if layout is None else values))
    if source.format == "2:4":
        fields.update(column_indices=framework.export(framework.contiguous(source.columns)))
        fields.update(entries=math.prod(values.shape))
    elif source.format != "dense":
        index, arrays = exported_indices(framework, _index_arrays(source), max(source.shape))
        entries = (source.rows if source.columns is None else source.columns).shape[0]
        fields.update(arrays, index_type=index, offset_type=index, entries=entries, known=source.known)
    return fields


def _allocate(framework: Framework, target: Target, entries: int) -> tuple[Matrix, tuple[int, ...]]:
    """Also gives the shape of its values."""
    matrix = Matrix(target.format, target.shape, target.out)
    shape = (entries, *target.block)
    match target.format:
        case "dense":
            shape = target.shape
        case "coo":
            framework.allocate_coordinates(matrix, entries, target.index)
        case "csc":
            matrix.offsets = framework.empty((target.shape[1] + 1,), target.index)
            matrix.rows = framework.empty((entries,), target.index)
        case "2:4":
            rows, columns = target.shape
            shape = (rows, columns // 2)
            word, per_word = ("int16", 16) if VALUE_TYPES[str(target.dtype)].bytes == 2 else ("int32", 32)
            matrix.columns = framework.empty((rows, columns // per_word), word)
        case _:
            lines = target.shape[0] // (target.block[0] if target.block else 1)
            matrix.offsets = framework.empty((lines + 1,), target.index)
            matrix.columns = framework.empty((entries,), target.index)
    if target.dtype is not None and matrix.values is None:
        matrix.values = framework.empty(shape, target.dtype)
    return matrix, shape


def run(framework: Framework, source: Matrix, rule: Fields, target: Target) -> Outcome:
    """The arrays of `rule` are exported. A refreshable or traced source has contiguous values."""
    fields = outline(target.format, target.shape, target.dtype, target.block)
    fields["index_type"] = fields["offset_type"] = INDEX_TYPES[target.index]
    if target.out is not None:
        fields.update(layout_of(framework, target.out) or {})
    if target.wants_origins or target.wants_destinations:
        rule = {**rule, "traces": 1}
    structs = describe(framework, source), rule, fields
    if (jobs := recording.get()) is not None:
        jobs.append(Job(framework, structs, target))
    inputs = source.columns if source.values is None else source.values
    queue = framework.queue()
    plan = _native.Plan(queue, *structs) if target.group is None else _native.Exchange(queue, target.group, *structs)
    destinations = framework.positions(tuple(inputs.shape)) if target.wants_destinations else None
    matrix, origins = execute(framework, plan, target, destinations)
    return Outcome(
        matrix,
        plan,
        None if origins is None else framework.read_positions(origins),
        None if destinations is None else framework.read_positions(destinations),
    )


def execute(
    framework: Framework, plan: _native.Plan | _native.Exchange, target: Target, destinations: Array = None
) -> tuple[Matrix, Array]:
    """Also gives the origins, if the target wants them."""
    entries = 0 if target.format == "dense" else plan.count()
    matrix, shape = _allocate(framework, target, entries)
    origins = framework.positions(shape) if target.wants_origins else None
    outputs = matrix.offsets, matrix.rows, matrix.columns, matrix.values, origins, destinations
    plan.fill(entries, framework.address, outputs)
    return matrix, origins

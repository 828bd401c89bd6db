"""Spares a call the checks and choices of an earlier one that differed only in the contents of its arrays.

Those take longer than a GPU's work on a small matrix. What is remembered is the structs that the library was given,
without their arrays: no memory of the caller's or of a device is held.
"""

import functools
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec

from . import _native
from ._engine import LIBRARY_ERRORS, Job, execute, recording
from ._frameworks import find_framework
from ._matrix import Array
from ._results import built

P = ParamSpec("P")
Places = list[tuple[int, str]]
"""For each array of a call, which struct points to it, and by which field."""

MOST_REMEMBERED = 256
SIMPLE = {str, int, float, bool, type(None), type}


def _describe(arguments: Iterable[Any], key: list[Any], arrays: list[Array]) -> bool:
    """Lists all that the checks could see of the arguments, and their arrays. False if they might see more."""
    for given in arguments:
        kind = type(given)
        if kind in SIMPLE:
            key += kind, given
        elif (framework := find_framework(given)) is not None:
            if not framework.can_repeat(given):
                return False
            if framework.is_dense(given):
                parts = [given]
            else:
                a = framework.read(given, "")
                key += a.format, a.shape, a.known
                parts = [part for part in (a.values, a.offsets, a.rows, a.columns) if part is not None]
            for part in parts:
                if not framework.is_contiguous(part):
                    return False
                key += framework, part.dtype, part.shape
            arrays += parts
        elif kind.__name__.lower().endswith("dtype") or (isinstance(given, tuple) and {*map(type, given)} == {int}):
            key += kind, given
        else:
            return False
    return True


def _without_arrays(job: Job, arrays: list[Array]) -> tuple[Job, Places] | None:
    """None unless the job read just these arrays, with no copy between, and its matrix is all that the call returns."""
    source, rule, target = job.structs
    if "traces" in rule or "refreshable" in rule or any(find_framework(a) is not job.framework for a in arrays):
        return None
    read = [
        (value.address, (struct, name))
        for struct, fields in enumerate((source, rule))
        for name, value in fields.items()
        if isinstance(value, _native.Array)
    ]
    # One that only gave a number, or was copied, may have a dtype that cannot be exported.
    given = [job.framework.placement(array)[0] for array in arrays]
    place_of = dict(read)
    if not len(read) == len(place_of) == len(given) or place_of.keys() != set(given):
        return None
    structs = source.copy(), rule.copy(), target
    for struct, name in place_of.values():
        del structs[struct][name]
    return Job(job.framework, structs, job.target), [place_of[address] for address in given]


def repeatable(function: Callable[P, Any]) -> Callable[P, Any]:
    """For one that runs a conversion, and whose result is of the family of its first argument."""
    known: dict[tuple[Any, ...], tuple[Job, Places]] = {}

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> Any:
        parts: list[Any] = [*keywords]
        arrays: list[Array] = []
        try:
            is_described = _describe((*arguments, *keywords.values()), parts, arrays)
        except (TypeError, ValueError):
            is_described = False  # the function says what is wrong
        if not is_described or not arguments or keywords.get("out") is not None:
            return function(*arguments, **keywords)

        key = tuple(parts)
        if (found := known.get(key)) is not None:
            job, places = found
            framework, (source, rule, target) = job.framework, job.structs
            structs = source.copy(), rule.copy(), target
            for (struct, name), array in zip(places, arrays, strict=True):
                structs[struct][name] = framework.export(array)
            try:
                return built(framework, execute(framework, structs, job.target).matrix, arguments[0])
            except LIBRARY_ERRORS:
                known.pop(key, None)  # the function says what is wrong, or finds another way

        jobs: list[Job] = []
        before = recording.set(jobs)
        try:
            result = function(*arguments, **keywords)
        finally:
            recording.reset(before)
        if len(known) >= MOST_REMEMBERED:
            known.clear()
        # A second job means that the contents of an array had a say.
        if len(jobs) == 1 and (found := _without_arrays(jobs[0], arrays)) is not None:
            known[key] = found
        return result

    return call

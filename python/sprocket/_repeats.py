"""Spares a call the checks and choices of an earlier one that differed only in the contents of its arrays.

Those take longer than a GPU's work on a small matrix. What is remembered is the structs that the library was given,
without their arrays: no memory of the caller's or of a device is held.
"""

import functools
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec

from . import _native
from ._engine import LIBRARY_ERRORS, Job, Target, execute, recording
from ._frameworks import Framework, find_framework
from ._matrix import Array
from ._results import built

P = ParamSpec("P")

MOST_REMEMBERED = 256
SIMPLE = {str, int, float, bool, type(None), type}


def _key(arguments: tuple[Any, ...], keywords: dict[str, Any], arrays: list[Array]) -> Hashable:
    """All that the checks could see of a call, whose arrays it lists. None if they might see more."""
    key: list[Any] = [*keywords]
    for given in (*arguments, *keywords.values()):
        kind = type(given)
        if kind in SIMPLE:
            key += kind, given
        elif (framework := find_framework(given)) is not None:
            if (signature := framework.signature(given, arrays)) is None:
                return None
            key.append(signature)
        elif kind.__name__.lower().endswith("dtype") or (isinstance(given, tuple) and {*map(type, given)} == {int}):
            key += kind, given
        else:
            return None
    return tuple(key)


def _recipe_for(job: Job, arrays: list[Array]) -> _native.Recipe | None:
    """None unless the job read just these arrays, with no copy between, and its matrix is all that the call returns."""
    source, rule, target = job.structs
    if "traces" in rule or "refreshable" in rule or any(find_framework(a) is not job.framework for a in arrays):
        return None
    read = [value.address for value in (*source.values(), *rule.values()) if isinstance(value, _native.Array)]
    # One that only gave a number, or was copied, may have a dtype that cannot be exported.
    given = [job.framework.placement(array)[0] for array in arrays]
    if sorted(read) != sorted({*given}) or len(read) != len(given):
        return None
    return _native.Recipe(source, rule, target, given)


def repeatable(function: Callable[P, Any]) -> Callable[P, Any]:
    """For one that runs a conversion, and whose result is of the family of its first argument."""
    known: dict[Hashable, tuple[Framework, _native.Recipe, Target]] = {}

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> Any:
        arrays: list[Array] = []
        try:
            key = _key(arguments, keywords, arrays)
        except (TypeError, ValueError):
            key = None  # the function says what is wrong

        if (found := known.get(key)) is not None:
            framework, recipe, target = found
            try:
                matrix, _ = execute(
                    framework, _native.Plan(framework.queue(), recipe, framework.address, arrays), target
                )
                return built(framework, matrix, arguments[0])
            except LIBRARY_ERRORS:
                known.pop(key, None)  # the function says what is wrong, or finds another way

        if key is None or not arguments or keywords.get("out") is not None:
            return function(*arguments, **keywords)
        jobs: list[Job] = []
        before = recording.set(jobs)
        try:
            result = function(*arguments, **keywords)
        finally:
            recording.reset(before)
        if len(known) >= MOST_REMEMBERED:
            known.clear()
        # A second job means that the contents of an array had a say.
        if len(jobs) == 1 and (made := _recipe_for(jobs[0], arrays)) is not None:
            known[key] = jobs[0].framework, made, jobs[0].target
        return result

    return call

"""Finds the adapter for an object. A framework is imported only once the caller has."""

import importlib
from collections.abc import Callable
from typing import Any

from .base import Framework

__all__ = ["Framework", "find_framework", "framework_of"]

ADAPTERS = {
    "numpy": "scipy",
    "scipy": "scipy",
    "cupy": "cupy",
    "cupyx": "cupy",
    "torch": "torch",
    "jax": "jax",
    "jaxlib": "jax",
}

_finders: dict[type, Callable[[Any], Framework | None]] = {}


def _finder(kind: type) -> Callable[[Any], Framework | None]:
    for base in kind.__mro__:
        if adapter := ADAPTERS.get(base.__module__.partition(".")[0]):
            find: Callable[[Any], Framework | None] = importlib.import_module(f"{__name__}.{adapter}").find
            return find
    return lambda _: None


def find_framework(given: Any) -> Framework | None:
    """The same object for all arrays and matrices of one framework on one device, and None for anything else."""
    kind = type(given)
    if kind not in _finders:
        _finders[kind] = _finder(kind)
    return _finders[kind](given)


def framework_of(given: Any, keyword: str) -> Framework:
    framework = find_framework(given)
    if framework is None:
        raise TypeError(
            f"{keyword} must be an array or a sparse matrix of NumPy, SciPy, CuPy, PyTorch or JAX, "
            f"not {type(given).__name__}"
        )
    return framework

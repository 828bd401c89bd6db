"""Replaces a method by one that tries Sprocket first."""

import functools
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass
class Settings:
    min_entries: int | None = None
    logs: bool = False


settings = Settings()


class PassOn(Exception):
    """The original method is to take the call. Without a reason, the call converts nothing, and is not logged."""


def log(line: str) -> None:
    if settings.logs:
        print(f"sprocket: {line}", file=sys.stderr)


def require(holds: object, reason: str = "") -> None:
    if not holds:
        raise PassOn(reason)


def is_known(library: str, version: str, oldest: tuple[int, int], newest: tuple[int, int]) -> bool:
    """The patches copy details that only tests on a version can confirm."""
    known = oldest <= tuple(map(int, re.findall(r"\d+", version)[:2])) <= newest
    if not known:
        first, last = (".".join(map(str, numbers)) for numbers in (oldest, newest))
        log(f"every call of {library} {version} is passed on: Sprocket knows versions {first} to {last}")
    return known


def patch(owner: type, name: str, serve: Callable[..., Any]) -> None:
    """`serve` changes nothing until it is sure to succeed, so that any error can be the original's own."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(self: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            result = serve(self, *arguments, **keywords)
        except (PassOn, TypeError, ValueError, OverflowError, MemoryError) as reason:
            if settings.logs and str(reason):
                log(f"{type(self).__name__}.{name} passed on: {reason}")
        else:
            log(f"{type(self).__name__}.{name} served")
            return result
        return original(self, *arguments, **keywords)

    setattr(owner, name, method)

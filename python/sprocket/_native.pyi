# A dict stands for a struct of sprocket.h. An enumerator is its name without SPROCKET_, and a pointer an Array.
from collections.abc import Callable
from typing import Any, overload

version: str
backend: str

class Array:
    def __init__(self, tensor: Any) -> None: ...  # a DLPack capsule, or what has DLPack or the buffer protocol
    @property
    def address(self) -> int: ...

class Queue:
    def __init__(
        self,
        gpu: int,
        threads: int,
        stream: int,
        stream_owner: object,
        allocate: Callable[[int], Array] | None,
        waits: bool,
    ) -> None: ...

# Arrays may also be the framework's own, with a function that gives their addresses. The caller keeps those alive.
_Address = Callable[[Any], int]
_Outputs = tuple[Any, Any, Any, Any, Any, Any]  # offsets, rows, columns, values, origins, destinations; or None

class Recipe:
    def __init__(
        self, source: dict[str, Any], rule: dict[str, Any], target: dict[str, Any], addresses: list[int]
    ) -> None: ...

class Plan:
    @overload
    def __init__(self, queue: Queue, recipe: Recipe, address: _Address, inputs: list[Any]) -> None: ...
    @overload
    def __init__(self, queue: Queue, source: dict[str, Any], rule: dict[str, Any], target: dict[str, Any]) -> None: ...
    def count(self) -> int: ...
    def fill(self, entries: int, address: _Address, outputs: _Outputs) -> None: ...
    def refresh(self, stream: int, source_values: Array, target_values: Array) -> None: ...

class Group:
    has_failed: bool
    def __init__(self, collectives: Any) -> None: ...
    def agree(self, queue: Queue, status: str, sentence: str) -> None: ...

class Exchange:
    def __init__(
        self, queue: Queue, group: Group, source: dict[str, Any], rule: dict[str, Any], target: dict[str, Any]
    ) -> None: ...
    def count(self) -> int: ...
    def fill(self, entries: int, address: _Address, outputs: _Outputs) -> None: ...
    def refresh(self, stream: int, source_values: Any, target_values: Any) -> None: ...

class Ranking:
    def __init__(
        self,
        queue: Queue,
        rule: dict[str, Any],
        score_type: str,
        group: Group | None,
        members: list[tuple[dict[str, Any], dict[str, Any]]],
    ) -> None: ...
    def prune_in_place(self) -> None: ...

# A dict stands for a struct of sprocket.h. An enumerator is its name without SPROCKET_, and a pointer is an array
# that has DLPack or the buffer protocol.
from collections.abc import Callable
from typing import Any

version: str
backend: str

class Queue:
    def __init__(
        self,
        gpu: int,
        threads: int,
        stream: int,
        stream_owner: object,
        allocate: Callable[[int], Any] | None,
        waits: bool,
    ) -> None: ...

class Plan:
    def __init__(self, queue: Queue, source: dict[str, Any], rule: dict[str, Any], target: dict[str, Any]) -> None: ...
    def count(self) -> int: ...
    def fill(self, target: dict[str, Any]) -> None: ...
    def convert(self, target: dict[str, Any]) -> None: ...
    def refresh(self, stream: int, source_values: Any, target_values: Any) -> None: ...

"""group=: the library's two collectives over torch.distributed or mpi4py, and one error for all ranks."""

import contextlib
import ctypes
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from . import _native
from ._frameworks.base import CPU

STATUSES = {MemoryError: "OUT_OF_MEMORY", OverflowError: "OVERFLOW"}


def _host_array(address: int, count: int, dtype: str) -> Any:
    import numpy

    size = count * numpy.dtype(dtype).itemsize
    return numpy.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), dtype)


class Collectives(ABC):
    """The library calls the two methods that take addresses."""

    rank: int
    size: int
    takes_device_memory = False

    @abstractmethod
    def sum(self, numbers: Any) -> None:
        """Replaces a NumPy array of int64 by its sum over the ranks."""

    @abstractmethod
    def send(self, sent: int, sent_starts: Any, received: int, received_starts: Any, on_device: bool) -> None: ...

    def sum_at(self, numbers: int, count: int) -> None:
        self.sum(_host_array(numbers, count, "int64"))

    def send_at(self, sent: int, sent_starts: int, received: int, received_starts: int, on_device: bool) -> None:
        outgoing, incoming = (_host_array(at, self.size + 1, "int64") for at in (sent_starts, received_starts))
        self.send(sent, outgoing, received, incoming, on_device)


class OverTorch(Collectives):
    def __init__(self, group: Any) -> None:
        import torch.distributed

        self.torch, self.group = torch, group
        self.rank, self.size = group.rank(), group.size()
        # NCCL takes nothing else. gloo would copy through the host itself.
        self.takes_device_memory = "gloo" not in torch.distributed.get_backend(group)
        self.device = "cuda" if self.takes_device_memory else "cpu"

    def sum(self, numbers: Any) -> None:
        own = self.torch.from_numpy(numbers)
        moved = own.to(self.device)
        self.torch.distributed.all_reduce(moved, group=self.group)
        own.copy_(moved)

    def _bytes_at(self, address: int, size: int, on_device: bool) -> Any:
        if size == 0:
            return self.torch.empty(0, dtype=self.torch.uint8, device=self.device)
        if not on_device:
            return self.torch.from_numpy(_host_array(address, size, "uint8"))
        described = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
        return self.torch.as_tensor(SimpleNamespace(__cuda_array_interface__=described), device="cuda")

    def send(self, sent: int, sent_starts: Any, received: int, received_starts: Any, on_device: bool) -> None:
        outgoing = self._bytes_at(sent, int(sent_starts[-1]), on_device).to(self.device)
        incoming = self._bytes_at(received, int(received_starts[-1]), on_device)
        landing = incoming.to(self.device)
        sizes = [(starts[1:] - starts[:-1]).tolist() for starts in (received_starts, sent_starts)]
        self.torch.distributed.all_to_all_single(landing, outgoing, *sizes, group=self.group)
        if landing is not incoming:
            incoming.copy_(landing)
        if self.takes_device_memory:
            self.torch.cuda.current_stream().synchronize()


class OverMpi(Collectives):
    LONGEST = 1 << 30

    def __init__(self, communicator: Any) -> None:
        self.mpi, self.communicator = sys.modules["mpi4py.MPI"], communicator
        self.rank, self.size = communicator.rank, communicator.size

    def sum(self, numbers: Any) -> None:
        self.communicator.Allreduce(self.mpi.IN_PLACE, numbers)

    def _message(self, address: int, starts: list[int], types: contextlib.ExitStack) -> list[Any]:
        """A datatype for each rank's bytes, since counts and displacements would stop at 2^31."""
        ranges = []
        for first, last in zip(starts, starts[1:], strict=False):
            pieces = list(range(first, last, self.LONGEST))
            ranges.append(
                self.mpi.BYTE.Create_hindexed([min(self.LONGEST, last - at) for at in pieces], pieces).Commit()
            )
            types.callback(ranges[-1].Free)
        return [_host_array(address, starts[-1], "uint8"), [1] * self.size, [0] * self.size, ranges]

    def send(self, sent: int, sent_starts: Any, received: int, received_starts: Any, on_device: bool) -> None:
        with contextlib.ExitStack() as types:
            outgoing = self._message(sent, sent_starts.tolist(), types)
            self.communicator.Alltoallw(outgoing, self._message(received, received_starts.tolist(), types))


class Ranks:
    def __init__(self, group: Any) -> None:
        kinds = {(base.__module__.partition(".")[0], base.__name__) for base in type(group).__mro__}
        if ("torch", "ProcessGroup") in kinds:
            self._collectives: Collectives = OverTorch(group)
        elif ("mpi4py", "Intracomm") in kinds:
            self._collectives = OverMpi(group)
        else:
            raise TypeError(
                "group must be a group of torch.distributed, such as group.WORLD, or a communicator of mpi4py, "
                f"not {type(group).__name__}"
            )
        self.rank, self.size = self._collectives.rank, self._collectives.size
        self.native = _native.Group(self._collectives)

    def _agree(self, status: str = "SUCCESS", sentence: str = "") -> None:
        self.native.agree(_native.Queue(CPU, 1, 0, None, None, False), status, sentence)

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """What one rank raises within it, all do. The others learn of it at their next call across ranks."""
        self.native.has_failed = False
        try:
            yield
        except Exception as error:
            if not self.native.has_failed:
                status = next((name for kind, name in STATUSES.items() if isinstance(error, kind)), "INVALID_ARGUMENT")
                self._agree(status, str(error))
            raise
        self._agree()

    def totals(self, own: list[int]) -> list[int]:
        import numpy

        numbers = numpy.array(own, "int64")
        self._agree()
        self._collectives.sum(numbers)
        return list(map(int, numbers))

    def share_of(self, rows: int) -> int:
        return rows // self.size + (self.rank < rows % self.size)


def ranks_of(group: Any) -> Ranks | None:
    return None if group is None else Ranks(group)


def together(ranks: Ranks | None) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if ranks is None else ranks.together()


def is_sharded(tensor: Any) -> bool:
    module = sys.modules.get("torch.distributed.tensor")
    return module is not None and isinstance(tensor, module.DTensor)


def own_shard(tensor: Any, ranks: Ranks, keyword: str) -> Any:
    """Of one of FSDP's tensors. Anything else is its own shard."""
    if not is_sharded(tensor):
        return tensor
    parts = 1
    for size, placement in zip(tensor.device_mesh.shape, tensor.placements, strict=True):
        if placement.is_partial():
            raise ValueError(f"{keyword} holds partial sums, so it has no values to rank yet")
        parts *= 1 if placement.is_replicate() else size
    if parts != ranks.size:
        raise ValueError(f"{keyword} is cut into {parts} shards, and group has {ranks.size} ranks")
    return tensor.detach().to_local()


def sharded_like(tensor: Any, shard: Any) -> Any:
    if not is_sharded(tensor):
        return shard
    from_local = type(tensor.detach()).from_local
    return from_local(shard, tensor.device_mesh, tensor.placements, shape=tensor.shape, stride=tensor.stride())

"""Calls a sparse library through ctypes, on NumPy arrays that it copies to the device and back."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

POISON = 0xA5
GUARD_BYTES = 256
FAILURES = {6: "EXECUTION_FAILED", 7: "INTERNAL_ERROR"}
LETTERS = {"float32": "S", "float64": "D", "complex64": "C", "complex128": "Z"}
DATA_TYPES = {"float32": 0, "float64": 1, "float16": 2, "int8": 3, "complex64": 4, "complex128": 5}


class Refused(Exception):
    """A call returned a status other than success."""


class Broken(Exception):
    """A call did what no input can excuse."""


class DeviceFault(Exception):
    """The runtime has failed, and this process can use the device no more."""


class Complex64(ctypes.Structure):
    _fields_ = [("x", ctypes.c_float), ("y", ctypes.c_float)]


class Complex128(ctypes.Structure):
    _fields_ = [("x", ctypes.c_double), ("y", ctypes.c_double)]


def unwritten(count: int, dtype: npt.DTypeLike) -> Array:
    return np.full(count * np.dtype(dtype).itemsize, POISON, np.uint8).view(dtype)


def by_value(number: complex, letter: str) -> Any:
    if letter in "CZ":
        return (Complex64 if letter == "C" else Complex128)(number.real, number.imag)
    return (ctypes.c_float if letter == "S" else ctypes.c_double)(number.real)


class Runtime:
    """The functions of a runtime library whose names start with `prefix`: cuda, hip or sprocketHost."""

    def __init__(self, library: str, prefix: str) -> None:
        self.library = ctypes.CDLL(library)
        self.prefix = prefix

    def __call__(self, name: str, *arguments: Any) -> None:
        if error := getattr(self.library, self.prefix + name)(*arguments):
            raise DeviceFault(f"{self.prefix}{name} returned {error}")

    def copy(self, target: Any, source: Any, size: int) -> None:
        infer_direction = 4
        self("DeviceSynchronize")
        self("Memcpy", target, source, ctypes.c_size_t(size), infer_direction)
        self("DeviceSynchronize")


class DeviceArray:
    """Followed by a guard, so that a write beyond its end shows."""

    def __init__(self, runtime: Runtime, content: Array) -> None:
        self.runtime, self.dtype, self.size = runtime, content.dtype, content.nbytes
        self._as_parameter_ = ctypes.c_void_p()
        guarded = np.append(np.ascontiguousarray(content).view(np.uint8), np.full(GUARD_BYTES, POISON, np.uint8))
        runtime("Malloc", ctypes.byref(self._as_parameter_), ctypes.c_size_t(guarded.size))
        runtime.copy(self, ctypes.c_void_p(guarded.ctypes.data), guarded.size)

    def get(self) -> Array:
        guarded = np.empty(self.size + GUARD_BYTES, np.uint8)
        self.runtime.copy(ctypes.c_void_p(guarded.ctypes.data), self, guarded.size)
        if (guarded[self.size :] != POISON).any():
            raise Broken("writes beyond the end of an array")
        return guarded[: self.size].view(self.dtype)


@dataclass
class Side:
    """One case's calls. Handles and descriptors are the vendor's; the conversions are those of `routines`."""

    runtime: Runtime
    vendor: ctypes.CDLL
    routines: ctypes.CDLL
    prefix: str
    handle: ctypes.c_void_p
    arrays: list[DeviceArray] = field(default_factory=list)
    called: set[str] = field(default_factory=set)
    outputs: dict[str, Array] = field(default_factory=dict)

    @property
    def is_cusparse(self) -> bool:
        return self.prefix == "cusparse"

    def __call__(self, name: str, *arguments: Any) -> None:
        self.called.add(name)
        if status := getattr(self.routines, self.prefix + name)(self.handle, *arguments):
            raise (Broken if status in FAILURES else Refused)(f"{name} returns {FAILURES.get(status, status)}")

    def ask_vendor(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.vendor, self.prefix + name)(*arguments):
            raise Refused(f"{name} returns {status}")

    def create(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        made = ctypes.c_void_p()
        self.ask_vendor("Create" + name, ctypes.byref(made), *arguments)
        return made

    def descriptor(self, base: int) -> ctypes.c_void_p:
        made = self.create("MatDescr")
        self.ask_vendor("SetMatIndexBase", made, base)
        return made

    def set_pointer_mode(self, on_device: bool) -> None:
        self.ask_vendor("SetPointerMode", self.handle, int(on_device))

    def put(self, content: Array) -> DeviceArray:
        self.arrays.append(DeviceArray(self.runtime, content))
        return self.arrays[-1]

    def empty(self, count: int, dtype: npt.DTypeLike = np.int32) -> DeviceArray:
        return self.put(unwritten(count, dtype))

    def buffer(self, query: str, *arguments: Any, narrow: bool = False) -> DeviceArray:
        size = ctypes.c_int() if narrow else ctypes.c_size_t()
        self(query, *arguments, ctypes.byref(size))
        return self.empty(size.value, np.uint8)

    def count(self, name: str, before: list[Any], after: list[Any], on_device: bool) -> int:
        """Makes a call whose total stands between `before` and `after`."""
        on_host, total = ctypes.c_int(-1), self.empty(1)
        self.set_pointer_mode(on_device)
        self(name, *before, total if on_device else ctypes.byref(on_host), *after)
        self.outputs["total"] = total.get() if on_device else np.array([on_host.value], np.int32)
        if self.outputs["total"][0] == (unwritten(1, np.int32)[0] if on_device else -1):
            raise Broken(f"{name} leaves its total unwritten")
        if self.outputs["total"][0] < 0:
            raise Broken(f"{name} counts {self.outputs['total'][0]} entries")
        return int(self.outputs["total"][0])

    def keep(self, **arrays: DeviceArray) -> None:
        self.outputs |= {name: array.get() for name, array in arrays.items()}

    def release(self) -> None:
        """Checks every guard, those of buffers and inputs too."""
        try:
            for array in self.arrays:
                array.get()
        finally:
            for array in self.arrays:
                self.runtime("Free", array)

"""Holds packed 2:4 to PyTorch's own CUTLASS packing, bit for bit, in both directions.

    python against_torch.py build/cuda/lib/libsprocket.so

It runs on the CPU, and on the GPU too if PyTorch sees one. Without PyTorch it exits with 77, which means skipped.
"""

import ctypes
import importlib
import sys
from typing import Any

DENSE, PACKED_2_4 = 1, 7
KEEP_N_OF_M = 5
CURRENT_GPU, CPU = 0, 2
VALUE_TYPES = {"float16": 1, "bfloat16": 2, "int8": 7}


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


# The library takes a struct that ends after the fields of its first release.
class Matrix(ctypes.Structure):
    _fields_ = [
        *fields(ctypes.c_size_t, "struct_size"),
        *fields(ctypes.c_int32, "format value_type offset_type index_type base order"),
        *fields(ctypes.c_int64, "rows columns entries leading_dimension block slice_height"),
        *fields(ctypes.c_void_p, "offsets row_indices column_indices values"),
    ]


class Rule(ctypes.Structure):
    _fields_ = [
        *fields(ctypes.c_size_t, "struct_size"),
        *fields(ctypes.c_int32, "assembly keep operation refreshable"),
        *fields(ctypes.c_int64, "threshold count group lowest_diagonal highest_diagonal mask"),
    ]


class Options(ctypes.Structure):
    _fields_ = [*fields(ctypes.c_size_t, "struct_size"), *fields(ctypes.c_int32, "device_type device")]


def sized(kind: Any, **values: int) -> Any:
    return ctypes.byref(kind(struct_size=ctypes.sizeof(kind), **values))


def convert(library: Any, device: str, source: Any, rule: Any, target: Any) -> None:
    context, plan = ctypes.c_void_p(), ctypes.c_void_p()
    options = sized(Options, device_type=CPU if device == "cpu" else CURRENT_GPU)
    if (
        library.sprocket_context_create_with(options, ctypes.byref(context))
        or library.sprocket_plan_create(context, source, rule, target, ctypes.byref(plan))
        or library.sprocket_fill(plan, target)
    ):
        sys.exit(library.sprocket_last_error().decode())
    library.sprocket_plan_destroy(plan)
    library.sprocket_context_destroy(context)


def check(torch: Any, library: Any, device: str, name: str, rows: int, columns: int) -> None:
    conversions = importlib.import_module("torch.sparse._semi_structured_conversions")
    # With many zeros and ties, so that every pattern of a group occurs.
    weights = torch.randint(-5, 6, (rows, columns)) * torch.randint(0, 2, (rows, columns))
    groups = weights.view(-1, 4)
    kept = groups.abs().sort(dim=1, descending=True, stable=True).indices[:, :2]
    pruned = torch.zeros_like(groups).scatter(1, kept, groups.gather(1, kept)).view(rows, columns)
    weights, pruned = (each.to(device, getattr(torch, name)) for each in (weights, pruned))
    values, positions = conversions.sparse_semi_structured_from_dense_cutlass(pruned)

    def view(format: int, array: Any, indices: int = 0) -> Any:
        shape = {"rows": rows, "columns": columns, "entries": rows * columns // 2, "value_type": VALUE_TYPES[name]}
        return sized(Matrix, format=format, values=array.data_ptr(), column_indices=indices, **shape)

    our_values, our_positions, unpacked = (torch.ones_like(each) for each in (values, positions, pruned))
    ours = view(PACKED_2_4, our_values, our_positions.data_ptr())
    convert(library, device, view(DENSE, weights), sized(Rule, keep=KEEP_N_OF_M, count=2, group=4), ours)
    convert(library, device, view(PACKED_2_4, values, positions.data_ptr()), None, view(DENSE, unpacked))
    for found, expected in (our_values, values), (our_positions, positions), (unpacked, pruned):
        if not torch.equal(found.view(torch.uint8), expected.view(torch.uint8)):
            sys.exit(f"{name}, {rows} x {columns} on {device}: the bits differ from PyTorch's")


def main() -> None:
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        sys.exit(77)
    library = ctypes.CDLL(sys.argv[1])
    library.sprocket_last_error.restype = library.sprocket_backend.restype = ctypes.c_char_p
    has_gpu = torch.cuda.is_available() and library.sprocket_backend() != b"host"
    torch.manual_seed(1)
    for device in ["cpu", "cuda"] if has_gpu else ["cpu"]:
        for name in VALUE_TYPES:
            for rows, columns in (32, 64), (96, 320), (512, 1024):
                check(torch, library, device, name, rows, columns)
        print(f"{device}: equal to PyTorch {torch.__version__}")


if __name__ == "__main__":
    main()

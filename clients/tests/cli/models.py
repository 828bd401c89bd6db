"""Writing and reading .safetensors files without the command."""

import json
from pathlib import Path

import numpy as np

DTYPES = {"F16": "f2", "BF16": "u2", "F32": "f4", "F64": "f8", "I64": "i8", "U16": "u2", "F8_E4M3": "u1"}
DTYPES |= {"F8_E5M2": "u1", "F8_E8M0": "u1", "BOOL": "?"}


def to_bfloat16(a):
    return (np.float32(a).view(np.uint32) >> 16).astype(np.uint16)


def from_bfloat16(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


def write_file(header, data=b"", name="in.safetensors"):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    Path(name).write_bytes(len(text).to_bytes(8, "little") + text + data)
    return name


def write_tensors(tensors, name="in.safetensors"):
    header, end = {"__metadata__": {"format": "pt"}}, 0
    for key, (dtype, a) in tensors.items():
        header[key] = {"dtype": dtype, "shape": a.shape, "data_offsets": [end, end := end + a.nbytes]}
    return write_file(dict(sorted(header.items())), b"".join(a.tobytes() for _, a in tensors.values()), name)


def read_model(name):
    """The header, and the tensors as numbers."""
    whole = Path(name).read_bytes()
    start = 8 + int.from_bytes(whole[:8], "little")
    tensors = {}
    for key, entry in json.loads(whole[8:start]).items():
        if key != "__metadata__":
            begin, end = entry["data_offsets"]
            a = np.frombuffer(whole[start + begin : start + end], DTYPES[entry["dtype"]]).reshape(entry["shape"])
            tensors[key] = from_bfloat16(a) if entry["dtype"] == "BF16" else a
    return whole[:start], tensors

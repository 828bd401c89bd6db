#!/usr/bin/env python3
"""Writes the fuzzers' first inputs into FOLDER, in a folder for each reader."""

import argparse
import bz2
import gzip
import io
import itertools
import json
import lzma
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path

DTYPES = ["f2", "f4", "f8", "c8", "c16", "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]


def market() -> Iterator[bytes]:
    values = {"real": "-1.5D+2", "complex": "1e-400 inf", "integer": "+9223372036854775807", "pattern": ""}
    for field, symmetry in itertools.product(values, ["general", "symmetric", "skew-symmetric", "hermitian"]):
        entries = "".join(f"{position} {values[field]}\n" for position in ("2 1", "3 1", "3 2"))
        elements = f"{values[field]}\n" * {"general": 4, "skew-symmetric": 1}.get(symmetry, 3)
        yield f"%%MatrixMarket matrix coordinate {field} {symmetry}\n% comment\n3 3 3\n{entries}".encode()
        yield f"%%MatrixMarket matrix array {field} {symmetry}\n2 2\n{elements}".encode()
    text = b"\xef\xbb\xbf%%MatrixMarket matrix coordinate real general\r\n\r\n4294967296 2 1\r\n1 2 nan % comment"
    yield from (text, gzip.compress(text, mtime=0), bz2.compress(text), lzma.compress(text))


def array(descr: str, shape: tuple[int, ...], elements: bytes, fortran: bool = False, version: int = 1) -> bytes:
    header = str({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY" + struct.pack("<BBH" if version == 1 else "<BBI", version, 0, len(header)) + header + elements


def integers(*numbers: int) -> bytes:
    return array("<i8", (len(numbers),), struct.pack(f"<{len(numbers)}q", *numbers))


def npy() -> Iterator[bytes]:
    for place, (order, code) in enumerate(itertools.product("<>", DTYPES)):
        yield array(order + code, (2, 3), bytes(range(6 * int(code[1:]))), place % 2 == 0, 1 + place % 3)


def npz() -> Iterator[bytes]:
    pair = {"shape": integers(2, 2), "data": array("|i1", (2,), b"\x7f\x01")}
    compressed = pair | {"indptr": integers(0, 1, 2), "indices": array("<i4", (2,), struct.pack("<2i", 1, 0))}
    matrices = [
        ("csr", compressed),
        ("csc", compressed),
        ("bsr", compressed | {"shape": integers(4, 6), "data": array("<f4", (2, 2, 3), bytes(48), fortran=True)}),
        ("coo", pair | {"row": integers(1, 1), "col": integers(0, 1)}),
        ("coo", pair | {"coords": array("|u1", (2, 2), bytes([0, 1, 1, 0]))}),
        ("coo", pair | {"coords": array("<i8", (2, 2), bytes(32)), "fill_value": array("<f4", (), bytes(4))}),
        ("dia", pair | {"offsets": integers(0, -1), "data": array("|i1", (2, 2), b"\x01\x02\x03\x00")}),
        ("csr", compressed | {"_is_array": array("|b1", (), b"\x01")}),
    ]
    for name, arrays in matrices:
        members = arrays | {"format": array("|S3", (), name.encode())}
        yield b"".join(key.encode() + b"=" + value + b"<end>" for key, value in members.items())
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with zipfile.ZipFile(memory := io.BytesIO(), "w") as archive:
                for key, value in members.items():
                    archive.writestr(zipfile.ZipInfo(f"{key}.npy"), value, method)
            yield memory.getvalue()


def safetensors() -> Iterator[bytes]:
    for dtype, size in {"F16": 2, "BF16": 2, "F64": 8, "C64": 8, "BOOL": 1, "U16": 2, "U64": 8, "F8_E4M3": 1}.items():
        header = {
            "__metadata__": {"format": "pt"},
            "weight": {"dtype": dtype, "shape": [2, 3], "data_offsets": [1, 1 + 6 * size]},
            "scale": {"dtype": "I8", "shape": [], "data_offsets": [0, 1]},
            "empty": {"dtype": "F32", "shape": [0, 5], "data_offsets": [1, 1]},
        }
        text = json.dumps(header).encode()
        yield struct.pack("<Q", len(text)) + text + bytes(range(1 + 6 * size))
        yield text + b"<end>" + bytes(range(1 + 6 * size))


def edges() -> Iterator[bytes]:
    texts = [
        b"# A graph\n# FromNodeId\tToNodeId\n1\t2\n2\t2\n4294967296\t1\n",
        b'\xef\xbb\xbfTitle,,\r\n"weight","to","from",note\r\n1.5,"1",2.0,"a, b"\r\n,,\r\n-inf,1e1,3\r\n',
        b";i;j;time\r0;1;2;noon\r1;2;1;\r",
        b"% weights\n  3 3 2\n1  2 1.5D-2\n3 1 1.0-100",
    ]
    for flags, text in itertools.product(range(0, 32, 3), texts):
        yield bytes([flags]) + text
    yield b"\0" + gzip.compress(texts[0], mtime=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for kind in (market, npy, npz, safetensors, edges):
        (folder / kind.__name__).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(kind()):
            (folder / kind.__name__ / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main()

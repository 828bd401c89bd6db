#!/usr/bin/env python3
"""Checks the kernels in the amd build of libsprocket: no spills to memory, rocPRIM's scans, and not too many."""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

# Every instantiation costs build time on every back end and architecture.
MOST_OWN_KERNELS = 600


@dataclass(frozen=True)
class Kernel:
    name: str
    spilled_registers: int
    scratch_bytes: int
    parked_scalars: int  # Held in lanes of a vector register, which touches no memory.


def output_of(*command: str, given: bytes = b"") -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout.decode()


def kernels_in(code_object: bytes) -> list[Kernel]:
    notes = output_of("llvm-readelf-15", "--notes", "-", given=code_object)
    symbols = re.findall(r"\.symbol: +'?(\S+)\.kd", notes)
    names = output_of("c++filt", given="\n".join(symbols).encode()).splitlines()
    scalar = re.findall(r"\.sgpr_spill_count: +(\d+)", notes)
    vector = re.findall(r"\.vgpr_spill_count: +(\d+)", notes)
    scratch = re.findall(r"\.private_segment_fixed_size: +(\d+)", notes)
    return [Kernel(name, *map(int, counts)) for name, *counts in zip(names, vector, scratch, scalar, strict=True)]


def kernels_by_architecture(library: Path) -> dict[str, list[Kernel]]:
    contents = library.read_bytes()
    listing = output_of("roc-obj-ls", str(library))
    kernels: dict[str, list[Kernel]] = defaultdict(list)
    for architecture, offset, size in re.findall(r"--(gfx\w+).*#offset=(\d+)&size=(\d+)", listing):
        kernels[architecture] += kernels_in(contents[int(offset) : int(offset) + int(size)])
    return kernels


def faults_of(architecture: str, kernels: list[Kernel]) -> list[str]:
    vendor = [kernel for kernel in kernels if re.match(r"(void )?rocprim::", kernel.name)]
    scans = sum("scan_kernel" in kernel.name for kernel in vendor)
    own = len(kernels) - len(vendor)
    print(f"{architecture}: {own} kernels of Sprocket's (limit {MOST_OWN_KERNELS}), {scans} scans of rocPRIM's")
    print(f"{architecture}: {sum(k.parked_scalars > 0 for k in kernels)} kernels park scalars in vector registers")

    faults = [f"{k.name} spills {k.spilled_registers} registers" for k in kernels if k.spilled_registers]
    faults += [f"{k.name} uses {k.scratch_bytes} bytes of scratch memory" for k in kernels if k.scratch_bytes]
    if scans == 0:
        faults.append("rocPRIM's scans are missing")
    if own > MOST_OWN_KERNELS:
        faults.append(f"{own} kernels are more than {MOST_OWN_KERNELS}")
    return [f"{architecture}: {fault}" for fault in faults]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    library = parser.parse_args().library
    if not library.is_file():
        parser.error(f"there is no file {library}")

    kernels = kernels_by_architecture(library)
    if not kernels:
        sys.exit(f"{library} holds no AMD code objects")
    faults = [fault for architecture in kernels for fault in faults_of(architecture, kernels[architecture])]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()

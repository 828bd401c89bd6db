#!/usr/bin/env python3
"""Checks the kernels in an AMD build of libsprocket: no spills to memory, room for enough waves, and not too many.

With --ran, it also checks that the emulator has run each of them.
"""

import argparse
import re
import struct
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Every instantiation costs build time on every back end and architecture.
MOST_OWN_KERNELS = 600
# With fewer waves, a SIMD has nothing to run while one waits for memory. It is checked on this chip.
FEWEST_WAVES = 2
OCCUPANCY_CHIP = "gfx942"
# These share their tile's size with their 32-bit forms, which a smaller one would slow.
MAY_HAVE_FEWER_WAVES = r"sort_(short|medium)_rows_kernel<long,"
# It is empty, and is loaded only to learn whether the library has code for a chip.
NEVER_LAUNCHED = "platform::(anonymous namespace)::probe_kernel"


@dataclass(frozen=True)
class Kernel:
    symbol: str
    name: str
    threads: int
    registers: int
    shared_bytes: int
    spilled_registers: int
    scratch_bytes: int
    parked_scalars: int  # Held in lanes of a vector register, which touches no memory.

    @property
    def is_vendors(self) -> bool:
        return re.match(r"(void )?rocprim::", self.name) is not None

    @property
    def waves_on_simd(self) -> float:
        """A CDNA compute unit has 64 KiB of shared memory and four SIMDs, each with 512 registers for up to 8 waves."""
        by_registers = 512 // max(-(-self.registers // 8) * 8, 64)
        by_shared_memory = 65536 // max(self.shared_bytes, 1) * (self.threads // 64) / 4
        return min(by_registers, by_shared_memory)


def output_of(*command: str, given: bytes) -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout.decode()


def code_objects_in(library: bytes) -> Iterator[tuple[str, bytes]]:
    """Each source file leaves a bundle, which starts with a table of targets."""
    for bundle in re.finditer(b"__CLANG_OFFLOAD_BUNDLE__", library):
        (count,) = struct.unpack_from("<Q", library, bundle.end())
        entry = bundle.end() + 8
        for _ in range(count):
            offset, size, name_size = struct.unpack_from("<3Q", library, entry)
            entry += 24 + name_size
            if chip := re.search(r"gfx\w+", library[entry - name_size : entry].decode()):
                yield chip[0], library[bundle.start() + offset : bundle.start() + offset + size]


def kernels_in(code_object: bytes) -> list[Kernel]:
    notes = output_of("llvm-readelf-22", "--notes", "-", given=code_object)
    symbols = re.findall(r"\.symbol: +'?(\S+)\.kd", notes)
    names = output_of("llvm-cxxfilt-22", given="\n".join(symbols).encode()).splitlines()
    fields = (
        "max_flat_workgroup_size",
        "vgpr_count",
        "group_segment_fixed_size",
        "vgpr_spill_count",
        "private_segment_fixed_size",
        "sgpr_spill_count",
    )
    columns = [re.findall(rf"\.{field}: +(\d+)", notes) for field in fields]
    return [Kernel(symbol, name, *map(int, row)) for symbol, name, *row in zip(symbols, names, *columns, strict=True)]


def resource_faults(chip: str, kernels: list[Kernel]) -> Iterator[str]:
    own = [kernel for kernel in kernels if not kernel.is_vendors]
    scans = sum(kernel.is_vendors and "scan_kernel" in kernel.name for kernel in kernels)
    print(f"{chip}: {len(own)} kernels of Sprocket's (limit {MOST_OWN_KERNELS}), {scans} scans of rocPRIM's")
    print(f"{chip}: {sum(k.parked_scalars > 0 for k in kernels)} kernels park scalars in vector registers")

    yield from (f"{k.name} spills {k.spilled_registers} registers" for k in kernels if k.spilled_registers)
    yield from (f"{k.name} uses {k.scratch_bytes} bytes of scratch memory" for k in kernels if k.scratch_bytes)
    for k in own:
        if chip == OCCUPANCY_CHIP and k.waves_on_simd < FEWEST_WAVES and not re.search(MAY_HAVE_FEWER_WAVES, k.name):
            uses = f"{k.registers} registers and {k.shared_bytes} bytes of shared memory for {k.threads} threads"
            yield f"{k.name} gets under {FEWEST_WAVES} waves to a SIMD, with {uses}"
    if scans == 0:
        yield "rocPRIM's scans are missing"
    if len(own) > MOST_OWN_KERNELS:
        yield f"{len(own)} kernels are more than {MOST_OWN_KERNELS}"


def coverage_faults(chip: str, kernels: list[Kernel], ran: set[str]) -> Iterator[str]:
    own = [kernel for kernel in kernels if not kernel.is_vendors and NEVER_LAUNCHED not in kernel.name]
    idle = [kernel.name for kernel in own if kernel.symbol not in ran]
    vendors = [kernel.symbol in ran for kernel in kernels if kernel.is_vendors]
    print(f"{chip}: {len(own) - len(idle)} of Sprocket's {len(own)} kernels ran, and {sum(vendors)} of rocPRIM's")
    for name in idle:
        yield f"no test ran {name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--ran", type=Path, help="the file that SPROCKET_EMULATOR_LOG named while the tests ran")
    options = parser.parse_args()
    for file in (options.library, options.ran):
        if file and not file.is_file():
            parser.error(f"there is no file {file}")

    by_chip: dict[str, list[Kernel]] = defaultdict(list)
    for chip, code_object in code_objects_in(options.library.read_bytes()):
        by_chip[chip] += kernels_in(code_object)
    if not by_chip:
        sys.exit(f"{options.library} holds no AMD code objects")

    faults = []
    for chip, kernels in by_chip.items():
        faults += [f"{chip}: {fault}" for fault in resource_faults(chip, kernels)]
        if options.ran:
            ran = set(options.ran.read_text().split())
            faults += [f"{chip}: {fault}" for fault in coverage_faults(chip, kernels, ran)]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()

"""Checks the overlay's symbols, and its log of calls.c however it and the vendor come into the process."""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LOG = """\
Xcsr2coo served
SparseToDense_bufferSize served
SparseToDense served
DenseToSparse_bufferSize passed on: its state lives in an object of the vendor's
SparseToDense_bufferSize {csc}
SparseToDense {csc}
DenseToSparse_bufferSize passed on: its state lives in an object of the vendor's
Snnz_compress served
Scsr2hyb passed on: its state lives in an object of the vendor's
Xcsrsort passed on: m is -1; it must be at least 0
Xcsrsort_bufferSizeExt served
Csr2cscEx2_bufferSize passed on: the vendor refuses it
SparseToDense passed on: matA is not CSR, CSC or COO
SparseToDense passed on: matA is not CSR, CSC or COO
CreateIdentityPermutation passed on: n is -1; it must be at least 0
CreateIdentityPermutation passed on: handle is null
Destroy passed on: the handle is the vendor's
"""


def expect_log(command: list[str], expected: str, preload: str = "", setting: str = "1") -> None:
    environment = {"LD_PRELOAD": preload, "SPROCKET_LOG": setting, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    run = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    lines = [f"sprocket: hipsparse{line}" for line in expected.splitlines()]
    difference = list(difflib.unified_diff(lines, (run.stdout + run.stderr).splitlines(), lineterm=""))
    if difference or run.returncode != 0:
        sys.exit("\n".join([f"{command} with {environment} exits with {run.returncode}", *difference]))


def check_log(overlay: str, linked: str, loader: str, calls: str, old_vendor: str) -> None:
    served = LOG.format(csc="served")
    expect_log([linked], served)
    expect_log([loader, calls], served, overlay)
    passed_on = LOG.format(csc="passed on: CscGet is missing from the vendor's library")
    expect_log([loader, calls], passed_on, f"{overlay} {old_vendor}")
    with tempfile.TemporaryDirectory() as scratch:
        renamed = shutil.copy(old_vendor, Path(scratch, "libsolvers.so"))
        expect_log([loader, calls], passed_on, f"{overlay} {renamed}")
    expect_log([loader, calls], "", overlay, setting="0")
    expect_log([loader], "", overlay)


def symbols(library: str, kind: str) -> list[str]:
    return subprocess.check_output(["nm", "-D", "-j", kind, library], text=True).split()


def check_symbols(overlay: str, sprocket: str, prefix: str, legacy_header: str) -> None:
    exported = symbols(overlay, "--defined-only")
    faults = [f"the overlay exports {name}" for name in exported if not re.fullmatch(rf"{prefix}\w+", name)]
    faults += [f"the overlay needs {name}" for name in symbols(overlay, "--undefined-only") if name.startswith(prefix)]
    dynamic_section = subprocess.check_output(["readelf", "-d", overlay], text=True)
    faults += [f"the overlay needs {name}" for name in re.findall(r"NEEDED.*\[(.*sparse.*)\]", dynamic_section)]
    if prefix == "cusparse":
        declared = re.findall(r"^cusparseStatus_t (\w+)", Path(legacy_header).read_text(), re.MULTILINE)
        faults += [f"{name} is declared but not exported" for name in declared if name not in exported]
    allowed = r"(sprocket\w+@@)?SPROCKET_0|(\w+8sprocket6detail\w+@@)?SPROCKET_PRIVATE_[\d.]+"
    faults += [f"libsprocket exports {s}" for s in symbols(sprocket, "--defined-only") if not re.fullmatch(allowed, s)]
    if faults:
        sys.exit("\n".join(faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["log", "symbols"])
    parser.add_argument("arguments", nargs="+", help="those of check_log or check_symbols")
    options = parser.parse_args()
    if options.check == "log":
        check_log(*options.arguments)
    else:
        check_symbols(*options.arguments)


if __name__ == "__main__":
    main()

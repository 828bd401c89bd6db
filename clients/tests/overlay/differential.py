"""Runs every entry point that the overlay serves beside the vendor's, and prints a line for each case that differs.

Outputs must be the same bytes. The cases run in worker processes, so that a fault loses only the case that caused it.
"""

import argparse
import ctypes
import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from cases import Case, all_cases
from inputs import special_row
from side import POISON, Array, Refused, Runtime, Side

CASE_SECONDS = 120
# Exported, but never served: passed on, or (over cuSPARSE) gone from the vendor, so that nothing can be compared.
NOT_COMPARABLE = r"Destroy|DenseToSparse\w+|.(csru2csr\w*|csr2csru|csr2hyb|hyb2csr)"
REMOVED_FROM_CUSPARSE = r"\w+HybMat|.(csr2csc|dense2cs.|cs.2dense|gthrz?|sctr|csrmv|hybmv)"


def describe(name: str, theirs: Array, ours: Array) -> str:
    if max(len(theirs), len(ours)) <= 24:
        return f"{name}: vendor {theirs.tolist()}, overlay {ours.tolist()}"
    if len(theirs) != len(ours):
        return f"{name}: vendor has {len(theirs)}, overlay {len(ours)}"
    differs = (theirs.view(np.uint8) != ours.view(np.uint8)).reshape(len(ours), -1).any(axis=1)
    at = np.flatnonzero(differs)[:8]
    return f"{name}: {differs.sum()} differ; at {at.tolist()} vendor {theirs[at].tolist()}, overlay {ours[at].tolist()}"


def vendor_defect(case: str, name: str, theirs: Side) -> str | None:
    """Why an output of cuSPARSE's is no result to match. Each needs its evidence; docs/overlay.md has the list."""

    def unwritten(output: str) -> Array:
        return np.asarray(theirs.outputs[output].view(np.uint32) == POISON * 0x01010101)

    if not theirs.is_cusparse:
        return None
    if case.startswith("compress") and name in ("indices", "values") and unwritten("indices").any():
        return "it stores fewer entries than it counted"
    if " no-" in case and name == "offsets" and unwritten("offsets").all():
        return "it writes no offsets for an empty matrix"
    if re.match("prune special .* amount=-1", case) and theirs.outputs["total"][0] > special_row("float32").nnz:
        return "it counts more entries than there are"
    if re.match(r"from_blocks .* block=\(1, 1\)", case) and name != "values":
        return "it leaves 1 x 1 blocks in the base of the source"
    return None


def outcome(side: Side, case: Case) -> str:
    try:
        side.set_pointer_mode(False)
        try:
            case[1](side)
        finally:
            side.release()
    except Refused as refusal:
        return str(refusal)
    return "success"


def compare(case: Case, theirs: Side, ours: Side) -> dict[str, Any]:
    our_end = outcome(ours, case)
    print(json.dumps({"called": sorted(ours.called) if our_end == "success" else []}), flush=True)
    their_end = outcome(theirs, case)
    if their_end != "success":
        # What the vendor refuses is not valid input, and the overlay is free to take it.
        return {"verdict": "same" if their_end == our_end else "vendor refuses", "detail": their_end}
    if our_end != "success":
        return {"verdict": "DIFFERS", "detail": f"overlay: {our_end}"}
    pairs = [(name, array, ours.outputs[name]) for name, array in theirs.outputs.items()]
    unequal = [(name, a, b, vendor_defect(case[0], name, theirs)) for name, a, b in pairs if a.tobytes() != b.tobytes()]
    if differences := [describe(name, a, b) for name, a, b, defect in unequal if defect is None]:
        return {"verdict": "DIFFERS", "detail": "; ".join(differences[:3])}
    return {"verdict": "vendor errs", "detail": unequal[0][3]} if unequal else {"verdict": "same"}


def work(options: argparse.Namespace, cases: list[Case]) -> None:
    # The overlay comes first and the vendor is loaded locally: the hardest order in which to find it.
    overlay, vendor = ctypes.CDLL(options.overlay), ctypes.CDLL(options.vendor)
    runtime = Runtime(*options.runtime)
    handle, stream = ctypes.c_void_p(), ctypes.c_void_p()
    runtime("StreamCreate", ctypes.byref(stream))
    getattr(vendor, options.prefix + "Create")(ctypes.byref(handle))
    getattr(vendor, options.prefix + "SetStream")(handle, stream)
    for case in cases:
        signal.alarm(CASE_SECONDS)
        theirs, ours = (Side(runtime, vendor, routines, options.prefix, handle) for routines in (vendor, overlay))
        print(json.dumps(compare(case, theirs, ours)), flush=True)


def supervise(cases: list[Case], share: list[int]) -> list[dict[str, Any]]:
    """Runs some cases, in a new worker after each that ends one."""
    results: list[dict[str, Any]] = []
    while remaining := share[len(results) :]:
        command = [sys.executable, "-B", *sys.argv, "--worker", *map(str, remaining)]
        worker = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"SPROCKET_LOG": "1"})
        lines = [json.loads(line) for line in worker.stdout.splitlines() if line.startswith("{")]
        served = set(re.findall(r"^sprocket: (\w+) served$", worker.stderr, re.MULTILINE))
        if worker.returncode != 0:
            fault = f"exit {worker.returncode}: {worker.stderr.strip().rpartition(chr(10))[2]}"
            lines += [{"verdict": "vendor faults", "detail": fault}] if len(lines) % 2 else [{}, {"detail": fault}]
        for first, second in zip(lines[::2], lines[1::2], strict=True):
            blank = {"verdict": "DIFFERS", "called": [], "served": served, "name": cases[share[len(results)]][0]}
            results.append(blank | first | second)
    return results


def untested(options: argparse.Namespace, results: list[dict[str, Any]]) -> list[str]:
    """Entry points that the overlay never served in a case whose outputs were compared."""
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", options.overlay], text=True).split()
    exempt = NOT_COMPARABLE + (f"|{REMOVED_FROM_CUSPARSE}" if options.prefix == "cusparse" else "")
    tested = {
        symbol
        for result in results
        for symbol in result["served"] & {options.prefix + name for name in result["called"]}
        if result["verdict"] == "same"
    }
    print(f"{len(tested)} entry points were served and gave the vendor's outputs")
    return [s for s in symbols if s not in tested and not re.fullmatch(f"{options.prefix}({exempt})", s)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overlay", help="libsprocket_overlay.so")
    parser.add_argument("--vendor", default="libcusparse.so.12")
    parser.add_argument("--runtime", nargs=2, default=["libcudart.so.13", "cuda"], metavar=("LIBRARY", "PREFIX"))
    parser.add_argument("--thorough", action="store_true", help="add the inputs that need a GPU's speed")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--worker", type=int, nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.prefix = "cusparse" if "cusparse" in os.path.basename(options.vendor) else "hipsparse"

    cases = list(all_cases(options.prefix == "cusparse", options.thorough))
    if options.worker:
        return work(options, [cases[index] for index in options.worker])

    shares = [list(range(job, len(cases), options.jobs)) for job in range(options.jobs)]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = [result for share in pool.map(lambda share: supervise(cases, share), shares) for result in share]
    for result in sorted(results, key=lambda result: (result["verdict"], result["name"])):
        if result["verdict"] != "same":
            print(f"{result['verdict']}: {result['name']}: {result['detail']}")
    verdicts = Counter(result["verdict"] for result in results)
    print(f"{len(results)} cases: {dict(verdicts)}")
    if missed := untested(options, results):
        sys.exit(f"not tested: {' '.join(missed)}")
    sys.exit(1 if verdicts["DIFFERS"] else 0)


if __name__ == "__main__":
    main()

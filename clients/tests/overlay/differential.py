"""Runs every entry point that the overlay serves beside the vendor's, and prints a line for each case that differs.

Outputs must be the same bytes, unless verdict.py can excuse the difference. The cases run in worker processes, so that
a fault loses only the case that caused it.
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

from cases import Case, all_cases
from side import Broken, DeviceFault, Refused, Runtime, Side
from verdict import DIFFERS, SAME, Outcome, Verdict, digest, judge, judge_crash

CASE_SECONDS = 20
DEVICE_FAULT = 3
MOST_WORKERS = 8
# Exported, but never served: passed on, or (over cuSPARSE) gone from the vendor, so that nothing can be compared.
NOT_COMPARABLE = r"Destroy|DenseToSparse\w+|.(csru2csr\w*|csr2csru|csr2hyb|hyb2csr)"
REMOVED_FROM_CUSPARSE = r"\w+HybMat|.(csr2csc|dense2cs.|cs.2dense|gthrz?|sctr|csrmv|hybmv)"


def outcome(side: Side, case: Case) -> Outcome:
    try:
        side.set_pointer_mode(False)
        try:
            case.run(side)
        finally:
            side.release()
    except (Refused, Broken) as ending:
        return ending
    return side.outputs


def tell(**facts: Any) -> None:
    print(json.dumps(facts), flush=True)


def work(options: argparse.Namespace, cases: list[Case]) -> None:
    # The overlay comes first and the vendor is loaded locally: the hardest order in which to find it.
    overlay, vendor = ctypes.CDLL(options.overlay), ctypes.CDLL(options.vendor)
    runtime = Runtime(*options.runtime)
    handle, stream = ctypes.c_void_p(), ctypes.c_void_p()
    runtime("StreamCreate", ctypes.byref(stream))
    getattr(vendor, options.prefix + "Create")(ctypes.byref(handle))
    getattr(vendor, options.prefix + "SetStream")(handle, stream)
    try:
        for case in cases:
            signal.alarm(CASE_SECONDS)
            theirs, ours = (Side(runtime, vendor, routines, options.prefix, handle) for routines in (vendor, overlay))
            tell(name=case.name)
            our_outcome = outcome(ours, case)
            tell(digest=digest(our_outcome), called=sorted(ours.called) if isinstance(our_outcome, dict) else [])
            verdict = judge(outcome(theirs, case), our_outcome, case.expect, options.check_numpy)
            tell(**verdict._asdict())
    except DeviceFault as fault:
        print(fault, file=sys.stderr)
        sys.exit(DEVICE_FAULT)


def supervise(cases: list[Case], share: list[int]) -> list[dict[str, Any]]:
    """Runs some cases, in a new worker after each that ends one."""
    results: list[dict[str, Any]] = []
    fault = ""
    for _ in range(MOST_WORKERS):
        command = [sys.executable, "-B", *sys.argv, "--worker", *map(str, share[len(results) :])]
        worker = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"SPROCKET_LOG": "1"})
        served = set(re.findall(r"^sprocket: (\w+) served$", worker.stderr, re.MULTILINE))
        complaints = [line for line in worker.stderr.splitlines() if not line.endswith(" served")]
        fault = f"exit {worker.returncode}: {' | '.join(complaints[-3:])}"
        for facts in (json.loads(line) for line in worker.stdout.splitlines() if line.startswith("{")):
            if "name" in facts:
                results.append({"served": served, "called": []})
            results[-1] |= facts
        if results and "kind" not in results[-1]:
            in_vendor = "digest" in results[-1] and (worker.returncode < 0 or worker.returncode == DEVICE_FAULT)
            expect = cases[share[len(results) - 1]].expect
            verdict = judge_crash(fault, results[-1]["digest"], expect) if in_vendor else Verdict(DIFFERS, fault)
            results[-1] |= verdict._asdict()
        if len(results) == len(share):
            return results
    unreached = {"served": set(), "called": [], "name": f"{len(share) - len(results)} cases not run"}
    return [*results, unreached | Verdict(DIFFERS, fault)._asdict()]


def untested(options: argparse.Namespace, results: list[dict[str, Any]]) -> list[str]:
    """Entry points that the overlay never served in a case whose outputs were compared."""
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", options.overlay], text=True).split()
    exempt = NOT_COMPARABLE + (f"|{REMOVED_FROM_CUSPARSE}" if options.prefix == "cusparse" else "")
    tested = {
        symbol
        for result in results
        for symbol in result["served"] & {options.prefix + name for name in result["called"]}
        if result["kind"] == SAME
    }
    print(f"{len(tested)} entry points were served and gave the vendor's outputs")
    return [s for s in symbols if s not in tested and not re.fullmatch(f"{options.prefix}({exempt})", s)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overlay", help="libsprocket_overlay.so")
    parser.add_argument("--vendor", default="libcusparse.so.12")
    parser.add_argument("--runtime", nargs=2, default=["libcudart.so.13", "cuda"], metavar=("LIBRARY", "PREFIX"))
    parser.add_argument("--thorough", action="store_true", help="add the inputs that need a GPU's speed")
    parser.add_argument("--check-numpy", action="store_true", help="hold NumPy to the outputs that both sides agree on")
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
    for result in sorted(results, key=lambda result: (result["kind"] == DIFFERS, result["name"])):
        if result["kind"] != SAME:
            print(f"{result['kind']}: {result['name']}: {result['detail']}")
    verdicts = Counter(result["kind"] for result in results)
    print(f"{len(results)} cases: {dict(verdicts)}")
    if missed := untested(options, results):
        sys.exit(f"not tested: {' '.join(missed)}")
    sys.exit(1 if verdicts[DIFFERS] else 0)


if __name__ == "__main__":
    main()

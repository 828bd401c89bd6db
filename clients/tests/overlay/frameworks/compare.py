"""Runs the CuPy and PyTorch scripts of this folder with and without the overlay, and compares what they print."""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DISAGREES = 2
MUST_BE_SERVED = {
    "with_cupy.py": {"Csr2cscEx2", "Xcsr2coo", "Xcsrsort", "Scsr2csr_compress"},
    "with_torch.py": {"Xcoo2csr"},
}


def run(script: str, environment: dict[str, str], *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-B", str(Path(__file__).with_name(script)), *arguments]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode not in (0, DISAGREES):
        print(f"{script} with {environment} exits with {result.returncode}:\n{result.stderr[-2000:]}")
    return result


def run_both(script: str, overlay: str) -> list[subprocess.CompletedProcess[str]]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, [script] * 2, [{}, {"LD_PRELOAD": overlay, "SPROCKET_LOG": "1"}]))


def agrees(script: str, overlay: str) -> bool:
    plain, overlaid = run_both(script, overlay)
    log = Counter(re.findall(r"^sprocket: cusparse(.*)", overlaid.stderr, re.MULTILINE))
    changed = sorted(set(plain.stdout.splitlines()) ^ set(overlaid.stdout.splitlines()))
    missed = [name for name in MUST_BE_SERVED[script] if f"{name} served" not in log]
    print(f"{script}: {len(plain.stdout.splitlines())} results; changed: {changed}; not served: {missed}\n{dict(log)}")
    return not (changed or missed or plain.returncode or overlaid.returncode)


def keeps_negatives(overlay: str) -> bool:
    plain, overlaid = run_both("cupy_negatives.py", overlay)
    for label, result in (("alone", plain), ("with the overlay", overlaid)):
        verdict = {0: "agrees with SciPy", DISAGREES: "differs from SciPy"}.get(result.returncode, "does not run")
        print(f"eliminate_zeros on negative values, {label}, {verdict}:\n{result.stdout}", end="")
    return overlaid.returncode == 0


def show_times(overlay: str) -> None:
    plain, overlaid = (run("with_cupy.py", preload, "--time") for preload in ({}, {"LD_PRELOAD": overlay}))
    plain.check_returncode()
    overlaid.check_returncode()
    for theirs, ours in zip(plain.stdout.splitlines(), overlaid.stdout.splitlines(), strict=True):
        print(f"{theirs} ms, and with the overlay {ours.split()[1]} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overlay", type=os.path.abspath, help="libsprocket_overlay.so")
    parser.add_argument("--time", action="store_true", help="time CuPy's conversions instead")
    options = parser.parse_args()
    if options.time:
        return show_times(options.overlay)
    with ThreadPoolExecutor() as pool:
        checks = [pool.submit(agrees, script, options.overlay) for script in MUST_BE_SERVED]
        checks.append(pool.submit(keeps_negatives, options.overlay))
    sys.exit(0 if all(check.result() for check in checks) else 1)


if __name__ == "__main__":
    main()

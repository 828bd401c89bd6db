"""Runs the CuPy and PyTorch scripts of this folder with and without the overlay, and compares what they print."""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MUST_BE_SERVED = {
    "with_cupy.py": {"Csr2cscEx2", "Xcsr2coo", "Xcsrsort", "Scsr2csr_compress"},
    "with_torch.py": {"Xcoo2csr"},
}


def run(script: str, environment: dict[str, str], *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(Path(__file__).with_name(script)), *arguments]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{script} with {environment} failed:\n{result.stderr[-2000:]}")
    return result


def agrees(script: str, overlay: str) -> bool:
    with ThreadPoolExecutor() as pool:
        plain, overlaid = pool.map(run, [script] * 2, [{}, {"LD_PRELOAD": overlay, "SPROCKET_LOG": "1"}])
    log = Counter(re.findall(r"^sprocket: cusparse(.*)", overlaid.stderr, re.MULTILINE))
    changed = sorted(set(plain.stdout.splitlines()) ^ set(overlaid.stdout.splitlines()))
    missed = [name for name in MUST_BE_SERVED[script] if f"{name} served" not in log]
    print(f"{script}: {len(plain.stdout.splitlines())} results; changed: {changed}; not served: {missed}\n{dict(log)}")
    return not changed and not missed


def show_times(overlay: str) -> None:
    plain, overlaid = (run("with_cupy.py", preload, "--time").stdout for preload in ({}, {"LD_PRELOAD": overlay}))
    for theirs, ours in zip(plain.splitlines(), overlaid.splitlines(), strict=True):
        print(f"{theirs} ms, and with the overlay {ours.split()[1]} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overlay", type=os.path.abspath, help="libsprocket_overlay.so")
    parser.add_argument("--time", action="store_true", help="time CuPy's conversions instead")
    options = parser.parse_args()
    if options.time:
        return show_times(options.overlay)
    with ThreadPoolExecutor() as pool:
        sys.exit(0 if all(list(pool.map(lambda script: agrees(script, options.overlay), MUST_BE_SERVED))) else 1)


if __name__ == "__main__":
    main()

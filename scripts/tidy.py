#!/usr/bin/env python3
"""Runs clang-tidy on every C and C++ file of some builds, each file in the first build that has it.

A file is skipped if it has passed before with the same text, headers, flags, configuration and clang-tidy.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# From version 22 it skips system headers, which makes it several times as fast.
CLANG_TIDY = "clang-tidy-22"
ANALYZER = "-*,clang-analyzer-core.*,clang-analyzer-cplusplus.*,clang-analyzer-deadcode.*,clang-analyzer-unix.*"
ROOT = Path(__file__).resolve().parent.parent
STAMPS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "sprocket" / "tidy"


@dataclass(frozen=True)
class Unit:
    file: Path
    directory: str
    arguments: list[str]
    options: list[str]  # of clang-tidy


def units_of(builds: list[Path], options: list[str]) -> list[Unit]:
    units: dict[Path, Unit] = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            file = Path(entry["file"])
            arguments = shlex.split(entry["command"])
            # Kernels are linted as the fiber executor compiles them, as plain C++.
            for_gpu = Path(arguments[0]).name == "nvcc" or "--offload-arch" in entry["command"]
            if not for_gpu and not file.is_relative_to(build.resolve()):
                units.setdefault(file, Unit(file, entry["directory"], arguments, ["-p", str(build), *options]))
    return list(units.values())


def stamp_of(unit: Unit) -> Path:
    """Hashes whole files and not preprocessed text, since comments and macros matter to a linter."""
    output = unit.arguments.index("-o")
    flags = unit.arguments[:output] + unit.arguments[output + 2 :]
    rule = subprocess.check_output([*(flag for flag in flags if flag != "-c"), "-M"], cwd=unit.directory, text=True)
    files = shlex.split(rule.replace("\\\n", " "))[1:]
    configuration = subprocess.check_output([CLANG_TIDY, *unit.options, "--dump-config", unit.file], text=True)
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)

    digest = hashlib.sha256(f"{flags}{configuration}{version}".replace(str(ROOT), "").encode())
    for file in files:
        digest.update(Path(unit.directory, file).read_bytes())
    return STAMPS / digest.hexdigest()


def lint(unit: Unit) -> bool:
    stamp = stamp_of(unit)
    if stamp.exists():
        return True
    start = time.monotonic()
    result = subprocess.run([CLANG_TIDY, "--quiet", *unit.options, unit.file], capture_output=True, text=True)
    findings = re.sub(r"\d+ warnings? generated\.\n|.* Processing file .*\n", "", result.stdout + result.stderr)
    print(f"{time.monotonic() - start:5.1f} s  {os.path.relpath(unit.file, ROOT)}\n{findings}", end="", flush=True)
    if result.returncode == 0:
        stamp.touch()
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", help="folders that hold a compile_commands.json")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--only", default="", help="a regular expression for the paths to lint")
    parser.add_argument("--analyzer", action="store_true", help="run the slow path-sensitive checks instead")
    options = parser.parse_args()

    STAMPS.mkdir(parents=True, exist_ok=True)
    units = units_of(options.builds, [f"--checks={ANALYZER}"] if options.analyzer else [])
    units = [unit for unit in units if re.search(options.only, os.path.relpath(unit.file, ROOT))]
    with ThreadPoolExecutor(options.jobs) as pool:
        failed = [str(unit.file) for unit, passed in zip(units, pool.map(lint, units), strict=True) if not passed]
    print(f"{len(units) - len(failed)} of {len(units)} files pass")
    if failed or not units:
        sys.exit("\n".join(failed) or "nothing to lint")


if __name__ == "__main__":
    main()

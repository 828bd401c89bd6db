#!/usr/bin/env python3
"""Checks that the includes of library/ point one way, and that only the GPU back end knows of a GPU."""

import re
import sys
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "library"
# Each part may include itself and those named. The longest prefix of a path decides its part.
MAY_INCLUDE = {
    "model/": [],
    "backends/": ["model/"],
    "backends/gpu/": ["backends/", "model/"],
    "backends/cpu/": ["backends/", "model/"],
    "plan/": ["backends/", "model/"],
    "distributed/": ["plan/", "backends/", "model/"],
    "api/": ["distributed/", "plan/", "backends/", "model/"],
}
WITHOUT_HIP = ("model/", "backends/", "backends/cpu/", "plan/", "distributed/")


def part_of(path: str) -> str:
    return max((part for part in MAY_INCLUDE if path.startswith(part)), key=len, default=path)


def faults_of(file: Path) -> list[str]:
    name = file.relative_to(LIBRARY).as_posix()
    own = part_of(name)
    if own not in MAY_INCLUDE:
        return [f"{name} is in no part that this script knows"]
    text = file.read_text()
    allowed = [own, *MAY_INCLUDE[own]]
    wrong = [path for path in re.findall(r'^#include "(.+)"', text, re.MULTILINE) if part_of(path) not in allowed]
    if own in WITHOUT_HIP:
        wrong += re.findall(r"^#include <((?:hip|cuda).*)>", text, re.MULTILINE)
    return [f"{name} includes {path}" for path in wrong]


def main() -> None:
    files = [file for file in sorted(LIBRARY.rglob("*")) if file.suffix in (".hpp", ".cpp", ".hip")]
    faults = [fault for file in files for fault in faults_of(file)]
    if faults or not files:
        sys.exit("\n".join(faults) or "no sources found")
    print(f"The includes of {len(files)} files point one way")


if __name__ == "__main__":
    main()

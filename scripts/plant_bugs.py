#!/usr/bin/env python3
"""Tests the tests: plants each bug of planted_bugs.toml in a copy of the tree, and requires that a test fails."""

import argparse
import os
import re
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "build" / "planted"
TABLE = Path(__file__).with_name("planted_bugs.toml")


@dataclass(frozen=True)
class Bug:
    name: str
    file: str
    text: str
    replacement: str
    suite: str


def copy_tree() -> None:
    """Leaves alone the files that are the same, so that a second run compiles little."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = {
        name for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0") if (ROOT / name).is_file()
    }
    for old in (file for folder in ("library", "clients") for file in (COPY / folder).rglob("*") if file.is_file()):
        if str(old.relative_to(COPY)) not in names:
            old.unlink()
    for name in names:
        content, copy = (ROOT / name).read_bytes(), COPY / name
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)


def run(*command: str) -> subprocess.CompletedProcess[str]:
    # With its own base, the copy shares a compiler cache with the tree.
    environment = os.environ | {"CCACHE_BASEDIR": str(COPY)}
    return subprocess.run(
        command, cwd=COPY, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def require(*command: str) -> None:
    if (result := run(*command)).returncode != 0:
        sys.exit(f"{' '.join(command)} fails in {COPY}:\n{result.stdout[-3000:]}")


def first_failure(suite: str, jobs: str) -> str | None:
    """A bug that does not compile is an error, and not a catch."""
    require("cmake", "--build", "build/executor", "--parallel", jobs, "--target", f"sprocket-test-{suite}")
    result = run(
        "ctest", "--preset", "executor", "-R", rf"^{suite}\.", "-j", jobs, "--stop-on-failure", "--timeout", "600"
    )
    if result.returncode == 0:
        return None
    failed = re.search(r"\[  FAILED  \] ([\w./]+)", result.stdout) or re.search(r"\d+ - (.*)", result.stdout)
    if not failed:
        sys.exit(result.stdout)
    return failed[1]


def is_caught(bug: Bug, jobs: str) -> bool:
    start, file = time.monotonic(), COPY / bug.file
    original = file.read_text()
    try:
        file.write_text(original.replace(bug.text, bug.replacement))
        failure = first_failure(bug.suite, jobs)
    finally:
        file.write_text(original)
    verdict = f"caught by {failure}" if failure else "SURVIVES"
    print(f"{time.monotonic() - start:4.0f} s  {bug.name}: {verdict}", flush=True)
    return failure is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the names of the bugs")
    parser.add_argument("--jobs", default=str(os.cpu_count()))
    options = parser.parse_args()

    table = tomllib.loads(TABLE.read_text())
    bugs = [Bug(name, **fields) for name, fields in table.items() if re.search(options.only, name)]
    counts = [(bug, (ROOT / bug.file).read_text().count(bug.text) if (ROOT / bug.file).exists() else 0) for bug in bugs]
    if stale := [f"{bug.name}: {bug.file} has {bug.text!r} {count} times" for bug, count in counts if count != 1]:
        sys.exit("\n".join([f"Each text of {TABLE.name} must occur once. Move these bugs:", *stale]))
    if not bugs:
        sys.exit("no bug has such a name")

    copy_tree()
    require("cmake", "--preset", "executor", "-DSPROCKET_WARNINGS_AS_ERRORS=ON", "-DCMAKE_LINK_DEPENDS_NO_SHARED=ON")
    for suite in dict.fromkeys(bug.suite for bug in bugs):
        if failure := first_failure(suite, options.jobs):
            sys.exit(f"{failure} fails with no bug planted")
    caught = sum(is_caught(bug, options.jobs) for bug in bugs)
    print(f"{caught} of {len(bugs)} bugs are caught")
    sys.exit(0 if caught == len(bugs) else 1)


if __name__ == "__main__":
    main()

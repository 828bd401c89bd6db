"""Runs SciPy's own tests of its sparse classes with and without sprocket.accelerate(), and compares the outcomes."""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

MODULES = [
    "arithmetic1d",
    "array_api",
    "base",
    "common1d",
    "construct",
    "coo",
    "csc",
    "csr",
    "extract",
    "indexing1d",
    "minmax1d",
]


def start(folder, name, through):
    command = [sys.executable, *through, "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", "-m", "not slow"]
    command += [f"--junitxml={name}.xml", "--pyargs", *(f"scipy.sparse.tests.test_{module}" for module in MODULES)]
    environment = {**os.environ, "SPROCKET_MIN_ENTRIES": "0", "SPROCKET_LOG": "1"}
    with open(folder / f"{name}.log", "w") as log:
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=log)


def outcomes(report):
    return {
        (case.get("classname"), case.get("name")): next((child.tag for child in case), "passed")
        for case in ElementTree.parse(report).iter("testcase")
    }


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for run in [start(folder, "plain", []), start(folder, "accelerated", ["-m", "sprocket"])]:
            run.wait()
        plain, accelerated = outcomes(folder / "plain.xml"), outcomes(folder / "accelerated.xml")
        served = Counter(re.findall(r"\.(\w+) served", (folder / "accelerated.log").read_text()))
    different = sorted(test for test in plain.keys() | accelerated.keys() if plain.get(test) != accelerated.get(test))
    for test in different:
        print(*test, plain.get(test), "became", accelerated.get(test))
    print(f"SciPy's tests: {dict(Counter(plain.values()))}, and {len(different)} differ. Served: {dict(served)}")
    sys.exit(bool(different) or len(served) < 8 or Counter(plain.values())["passed"] < 1000)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Sets two result files of sprocket-bench side by side: each family's speed in the second, over that in the first."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

Case = tuple[str, str, str]


def seconds_of(path: Path) -> dict[Case, float]:
    cases = json.loads(path.read_text())["cases"]
    timed = [case for case in cases if "seconds" in (case["sprocket"] or {})]
    return {(case["set"], case["family"], case["input"]): case["sprocket"]["seconds"] for case in timed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    options = parser.parse_args()
    before, after = seconds_of(options.before), seconds_of(options.after)

    families: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for case in sorted(before.keys() & after.keys()):
        families[case[:2]].append(case)
    print(f"{'set':8} {'family':26} mean  worst  most added")
    for (kind, family), cases in families.items():
        speeds = {case: before[case] / after[case] for case in cases}
        worst = min(speeds, key=speeds.__getitem__)
        added = max(after[case] - before[case] for case in cases) * 1e6
        mean = geometric_mean(speeds.values())
        print(f"{kind:8} {family:26} {mean:.2f}  {speeds[worst]:.3f} {added:7.1f} µs  {worst[2]}")


if __name__ == "__main__":
    main()

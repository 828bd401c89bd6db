"""Times the package beside PyTorch, PyG and CuPy: whole calls by the wall clock, with their results checked."""

import argparse
import json
import statistics
import sys
import time
import traceback
import warnings
from pathlib import Path
from typing import Any

import torch
from jobs import JOBS, Call, Job

Row = dict[str, Any]
ON_GPU = torch.cuda.is_available()


def wait() -> None:
    if ON_GPU:
        torch.cuda.synchronize()


def measure(call: Call, reset: Call) -> tuple[Any, float, float]:
    """A result, the median milliseconds after two warm-ups, and the most megabytes that PyTorch gave one call."""
    times: list[float] = []
    while len(times) < 5 or (len(times) < 200 and sum(times[2:]) < 0.05):
        result = None
        reset()
        wait()
        start = time.perf_counter()
        result = call()
        wait()
        times.append(time.perf_counter() - start)
    result = None
    reset()
    before = torch.cuda.memory_allocated() if ON_GPU else 0
    if ON_GPU:
        torch.cuda.reset_peak_memory_stats()
    result = call()
    peak = torch.cuda.max_memory_allocated() - before if ON_GPU else 0
    return list(result) if isinstance(result, list) else result, 1e3 * statistics.median(times[2:]), peak / 1e6


def agree_on_cupy(ours: Any, theirs: Any) -> bool:
    if not hasattr(ours, "nnz"):
        return bool((ours != theirs).sum() < 100)  # CuPy's code keeps every tie
    theirs.has_sorted_indices = False
    theirs.sort_indices()
    return all(bool((getattr(ours, name) == getattr(theirs, name)).all()) for name in ("indptr", "indices", "data"))


def time_job(job: Job, row: Row) -> None:
    theirs, row["pytorch"], row["pytorch_mb"] = measure(job.pytorch, job.reset)
    ours, row["ours"], row["ours_mb"] = measure(job.ours, job.reset)
    row["agrees"] = job.agree(ours, theirs)
    if ON_GPU and job.on_cupy is not None:
        import cupy

        (theirs, row["cupy"], _), (ours, row["ours_on_cupy"], _) = (measure(c, job.reset) for c in job.on_cupy(cupy))
        row["agrees"] &= agree_on_cupy(ours, theirs)


def gain(row: Row) -> float:
    return float(min(row[key] for key in ("pytorch", "cupy") if key in row) / row["ours"])


def line(row: Row) -> str:
    times = [f"{row[key]:.3g}" if key in row else "" for key in ("pytorch", "cupy", "ours", "ours_on_cupy")]
    memory = f"{row['pytorch_mb']:.4g} / {row['ours_mb']:.4g}"
    return "| " + " | ".join([row["job"], *times, f"{gain(row):.1f}" if row["agrees"] else "WRONG", memory]) + " |"


def draw(rows: list[Row], path: Path) -> None:
    from matplotlib import pyplot

    largest = max(row["entries"] for row in rows)
    rows = [row for row in reversed(rows) if row["entries"] == largest and row.get("agrees")]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sprocket"})
    figure, axes = pyplot.subplots(figsize=(8, 4), layout="constrained")
    bars = axes.barh([row["job"] for row in rows], [gain(row) for row in rows], color="#2a6fbb")
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.axvline(1, color="gray", linewidth=1)
    axes.set_xlabel("Sprocket's speed, in multiples of the faster of PyTorch and CuPy")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, nargs="+", default=[50_000_000, 10_000])
    parser.add_argument("--json", type=Path, help="gets the results")
    parser.add_argument("--chart", type=Path, help="draws the results that --json already holds, and times nothing")
    options = parser.parse_args()
    if options.chart:
        draw(json.loads(options.json.read_text()), options.chart)
        return

    warnings.simplefilter("ignore", UserWarning)
    torch.manual_seed(0)
    rows: list[Row] = []
    for entries in options.entries:
        print(f"\n{entries:,} entries on {torch.cuda.get_device_name() if ON_GPU else 'the CPU'}, in milliseconds\n")
        print("| Job | PyTorch | CuPy | Sprocket | On CuPy's | Gain | MB, PyTorch / Sprocket |\n|---|" + "---:|" * 6)
        for name, make in JOBS.items():
            rows.append({"job": name, "entries": entries})
            try:
                with torch.device("cuda" if ON_GPU else "cpu"):
                    job = make(entries)
                time_job(job, rows[-1])
                print(line(rows[-1]), flush=True)
            except Exception:
                rows[-1]["error"] = traceback.format_exc()
                print(name, "failed:", rows[-1], flush=True)
            if options.json:
                options.json.write_text(json.dumps(rows, indent=1))
    sys.exit(not all(row.get("agrees") and "error" not in row for row in rows))


if __name__ == "__main__":
    main()

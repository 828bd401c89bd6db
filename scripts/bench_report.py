#!/usr/bin/env python3
"""Turns the JSON of `sprocket-bench --json` into Markdown tables, on standard output, and a chart."""

import argparse
import json
import re
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.ticker import NullLocator

Record = dict[str, Any]

MISSING = "n/a"
WIDER_SETS = ("double", "complex-float", "complex-double", "int64", "int32")
SPROCKET_COLOUR = "#0b6bcb"
VENDOR_COLOUR = "#b4b9c0"
INK = "#24292f"


def figure(number: float) -> str:
    """About three significant digits, without an exponent."""
    return f"{number:,.{0 if number >= 99.95 else 1 if number >= 9.995 else 2}f}"


def field(record: Record | None, key: str, unit: float = 1) -> str:
    return figure(record[key] / unit) if record and record.get(key) is not None else MISSING


def table(header: list[str], rows: list[list[str]], text_columns: int) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def vendor_of(report: Record) -> str:
    return str(report["vendor"] or "vendor").split()[0]


def is_partial(family: Record) -> bool:
    return bool(family["vendor"]) and family["vendor"]["cases"] < family["sprocket"]["cases"]


def family_table(report: Record, families: list[Record]) -> str:
    vendor = vendor_of(report)
    header = ["Family", "Floors, mean", "Floors, worst", f"{vendor}, mean", f"{vendor}, worst", "Speed-up"]
    rows = [
        [
            family["family"] + ("\\*" if is_partial(family) else ""),
            *(field(family[side], key) for side in ("sprocket", "vendor") for key in ("mean", "worst")),
            field(family, "speedup"),
        ]
        for family in families
    ]
    text = table(header, rows, text_columns=1)
    if speedups := [family["speedup"] for family in families if family["speedup"]]:
        mean = figure(statistics.geometric_mean(speedups))
        text += f"\n\nThe geometric mean of the speed-up over {len(speedups)} families is {mean}."
    if any(map(is_partial, families)):
        text += f"\n\n\\* {vendor}'s figures and the speed-up cover only the inputs on which {vendor} works."
    return text


def case_table(report: Record, cases: list[Record]) -> str:
    def row(case: Record) -> list[str]:
        ours, theirs = case["sprocket"], case["vendor"]
        compared = "seconds" in ours and "seconds" in (theirs or {})
        return [
            case["family"],
            case["input"],
            field(ours, "seconds", 1e-6),
            field(ours, "bytes_per_second", 1e9),
            field(ours, "floors"),
            field(ours, "workspace_bytes", 1e6),
            field(theirs, "seconds", 1e-6),
            field(theirs, "workspace_bytes", 1e6),
            figure(theirs["seconds"] / ours["seconds"]) if compared else MISSING,
        ]

    vendor = vendor_of(report)
    header = ["Family", "Input", "µs", "GB/s", "Floors", "Workspace, MB", f"{vendor}, µs", f"{vendor}, MB", "Speed-up"]
    rank = {family["family"]: place for place, family in enumerate(report["families"])}
    ordered = sorted(cases, key=lambda case: rank.get(case["family"], len(rank)))
    return table(header, [row(case) for case in ordered], text_columns=2)


def in_set(records: list[Record], name: str) -> list[Record]:
    return [record for record in records if record["set"] == name]


def measured(report: Record, *sets: str) -> list[Record]:
    return [case for case in report["cases"] if case["set"] in sets and "seconds" in (case["sprocket"] or {})]


def grid(cases: list[Record], column_of: Callable[[Record], str], cell: Callable[[list[Record]], str]) -> str:
    """A row for each family; `cell` sums up the cases that share a family and a column."""
    columns = list(dict.fromkeys(map(column_of, cases)))
    rows = []
    for family in dict.fromkeys(case["family"] for case in cases):
        groups = [[case for case in cases if (case["family"], column_of(case)) == (family, name)] for name in columns]
        rows.append([family, *(cell(group) if group else "" for group in groups)])
    return table(["Family", *columns], rows, text_columns=1)


def with_baseline(report: Record, *sets: str) -> list[Record]:
    """The cases of these sets whose plain large case was measured too, with that as their "baseline"."""
    large = {(case["family"], case["input"]): case for case in measured(report, "large")}
    cases = measured(report, *sets)
    return [case | {"baseline": large[key]} for case in cases if (key := (case["family"], case["input"])) in large]


def growth(case: Record, key: str) -> float:
    return float(case["sprocket"][key] / case["baseline"]["sprocket"][key])


def awkward_section(report: Record) -> list[str]:
    def cell(cases: list[Record]) -> str:
        theirs = field(cases[0]["vendor"], "floors")
        return field(cases[0]["sprocket"], "floors") + ("" if theirs == MISSING else f" ({theirs})")

    cases = measured(report, "awkward", "awkward-others")
    shapes = grid(cases, lambda case: re.sub("^(dense|blocks)-", "", case["input"]), cell)
    return ["### Awkward shapes", f"Floors, with {vendor_of(report)}'s in brackets.", shapes] if cases else []


def wider_section(report: Record) -> list[str]:
    def cell(cases: list[Record]) -> str:
        ratios = [growth(case, "floors") for case in cases]
        return f"{figure(statistics.geometric_mean(ratios))} / {figure(max(ratios))}"

    cases = with_baseline(report, *WIDER_SETS)
    inputs = ", ".join(f"`{name}`" for name in dict.fromkeys(case["input"] for case in cases))
    legend = (
        f"Floors over the floors with {report['value_type']} values and 32-bit indices, mean / worst on {inputs}. "
        "Where hipSPARSE has no 64-bit call, `int64` uses the native API, and `int32` is that call with 32-bit indices."
    )
    return ["### Wider types", legend, grid(cases, lambda case: case["set"], cell)] if cases else []


def tenfold_section(report: Record) -> list[str]:
    rows = [
        [
            case["family"],
            figure(case["entries"] / case["baseline"]["entries"]),
            figure(growth(case, "seconds")),
            figure(growth(case, "workspace_bytes")) if case["baseline"]["sprocket"]["workspace_bytes"] else "none",
            field(case["sprocket"], "floors"),
        ]
        for case in with_baseline(report, "tenfold")
    ]
    legend = "`uniform` with ten times the draws a row, over `uniform`."
    header = ["Family", "Entries", "Time", "Workspace", "Floors"]
    return ["### Ten times the entries", legend, table(header, rows, text_columns=1)] if rows else []


def workspace_section(report: Record) -> list[str]:
    def per_element(case: Record) -> float:
        beyond = case["sprocket"]["workspace_bytes"] - 16 * (case["rows"] + case["columns"]) - (64 << 10)
        return float(max(beyond, 0) / max(case["elements"], 1))

    cases = measured(report, "large", "small", "awkward", "tenfold", "file")
    legend = (
        "The most bytes for an entry (if one side is dense, for one of its elements), "
        "beyond 16 for each row and column and 64 KiB."
    )
    sizes = grid(cases, lambda case: case["set"], lambda group: f"{max(map(per_element, group)):.3f}")
    return ["### Workspace", legend, sizes] if cases else []


def exceptions_section(report: Record) -> list[str]:
    lines = []
    for case in report["cases"]:
        name, ours, theirs = f"`{case['family']}/{case['input']}` ({case['set']})", case["sprocket"], case["vendor"]
        if "problem" in ours:
            lines.append(f"- {name} failed: {ours['problem']}")
        elif ours["seconds"] > 1.05 * (theirs or {}).get("seconds", ours["seconds"]):
            lines.append(f"- {name} takes {figure(ours['seconds'] / theirs['seconds'])} times as long")
    return [f"### Failed, or over 5% slower than {vendor_of(report)}", "\n".join(lines)] if lines else []


def markdown(report: Record, with_cases: bool) -> str:
    against = f" and {report['vendor']}" if report["vendor"] else ""
    parts = [
        f"Sprocket {report['sprocket_version']} ({report['backend']}){against} on {report['device']}, where a copy "
        f"moves {figure(report['copy_bytes_per_second'] / 1e9)} GB/s. Command: `{report['command']}`."
    ]
    for name in ("large", "small", "file"):
        if cases := in_set(report["cases"], name):
            parts.append(f"### {name.capitalize()} inputs")
            if families := in_set(report["families"], name):
                parts.append(family_table(report, families))
            if with_cases or not families:
                parts.append(case_table(report, cases))
    for name, title in (("transposed", "Two more transpositions"), ("cliffs", "Cliffs, each beside a benign case")):
        if cases := in_set(report["cases"], name):
            parts += [f"### {title}", case_table(report, cases)]
    for section in (awkward_section, wider_section, tenfold_section, workspace_section, exceptions_section):
        parts += section(report)
    return "\n\n".join(parts)


def draw_chart(report: Record, families: list[Record], path: Path) -> None:
    plt.rcParams.update({"font.size": 10, "text.color": INK, "svg.hashsalt": "sprocket"})
    chart, axes = plt.subplots(figsize=(8.5, 1.5 + 0.4 * len(families)), layout="constrained")
    sides = [("sprocket", "Sprocket", SPROCKET_COLOUR, -0.2), ("vendor", report["vendor"], VENDOR_COLOUR, 0.2)]
    means = [family[side]["mean"] for family in families for side, *_ in sides if family[side]]
    left, right = 0.8 * min(1, *means), 1.6 * max(means)
    for side, label, colour, shift in sides:
        shown = {place + shift: family[side]["mean"] for place, family in enumerate(families) if family[side]}
        if shown:
            bars = axes.barh(list(shown), list(shown.values()), height=0.38, color=colour, label=label)
            axes.bar_label(bars, [figure(mean) for mean in shown.values()], padding=3, fontsize=8.5)
    axes.axvline(1, color=INK, linewidth=1, linestyle="--", label="Floor: a copy of the same bytes")

    axes.set_xscale("log")
    ticks = [step * 10**power for power in range(6) for step in (1, 3) if step * 10**power <= right]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(left, right)
    note = f"\n* {vendor_of(report)} only on the inputs where it works" if any(map(is_partial, families)) else ""
    axes.set_xlabel(f"Time in multiples of the floor (geometric mean, log scale; lower is better){note}")
    axes.set_yticks(range(len(families)), [family["family"] + "*" * is_partial(family) for family in families])
    axes.set_ylim(len(families) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    for edge in ("top", "right", "left"):
        axes.spines[edge].set_visible(False)
    axes.set_title(f"{report['device']}, {report['value_type']} values", loc="left", fontweight="bold", pad=26)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, borderaxespad=0, borderpad=0.3)
    chart.savefig(path, dpi=150, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON file")
    parser.add_argument("--chart", type=Path, help="draw the families on the large inputs into this .svg or .png")
    parser.add_argument("--leave-out", help="a regular expression for the families that the chart leaves out")
    parser.add_argument("--brief", action="store_true", help="leave out the table of single large cases")
    options = parser.parse_args()
    try:
        report = json.loads(options.results.read_text())
        text = markdown(report, with_cases=not options.brief)
    except (OSError, ValueError, KeyError, TypeError) as failure:
        parser.error(f"cannot read {options.results} as results of sprocket-bench: {failure!r}")

    if options.chart:
        families = in_set(report["families"], "large") or in_set(report["families"], "file")
        if options.leave_out:
            families = [family for family in families if not re.search(options.leave_out, family["family"])]
        if not families:
            parser.error(f"{options.results} has no large input to draw")
        draw_chart(report, families, options.chart)
    print(text)


if __name__ == "__main__":
    main()

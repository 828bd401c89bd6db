"""Holds the libraries and the public headers to the lists in released/, which have all that a caller can depend on.

An entry that is gone or changed breaks a caller. --record adds new entries, and never removes one.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from check import DESCRIBE, run

LISTS = Path(__file__).with_name("released")
RECORD = "cmake --build build/<back end> --target sprocket-record-abi"


def symbols(library: str, pattern: str) -> set[str]:
    names = run("nm", "-D", "-j", "--defined-only", library).split()
    soname = re.findall(r"soname: \[(.*)\]", run("readelf", "-d", library))[0]
    return {f"{soname} {name}" for name in names if re.match(pattern, name)}


def layout_of(struct: str, body: str) -> list[str]:
    """Statements that print where the fields lie, and the size unless the struct is one that may grow."""
    fields = [match[1] or match[2] for match in re.finditer(r"\(\*(\w+)\)\([^;]*;|(\w+)(?:\[\w*\])?\s*[;,]", body)]
    lines = [
        f'show("field {struct}.{name}", typeid(decltype({struct}::{name})), offsetof({struct}, {name}));'
        for name in fields
    ]
    return lines if "struct_size" in fields else [*lines, f'show("size {struct}", typeid({struct}), sizeof({struct}));']


def declarations(cxx: str, flags: list[str], header: str, folder: str) -> set[str]:
    """The signatures, fields and enumerators of `header` and of the files in `folder` that it includes."""
    include = f"#include <{folder}/{header}>\n"
    pieces = re.split(r'^# \d+ "(.*)".*$', run(cxx, *flags, "-E", "-xc", "-", source=include), flags=re.MULTILINE)
    text = " ".join(
        piece for file, piece in zip(pieces[1::2], pieces[2::2], strict=True) if Path(file).parent.name == folder
    )

    functions = re.findall(r"\b((?:sprocket_|hipsparse|cusparse)\w+)\s*\((?!\*)", text)
    enumerators = re.findall(r"\b(?:SPROCKET|HIPSPARSE|CUSPARSE)_\w+", text)
    statements = [f'show("function {name}", typeid({name}));' for name in functions]
    statements += [f'show("enumerator {name}", typeid({name}), {name});' for name in enumerators]
    for body, struct in re.findall(r"typedef struct[\s\w]*\{(.*?)\}\s*(\w+);", text, re.DOTALL):
        statements += layout_of(struct, body)
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "describe")
        source = include + DESCRIBE + "int main() {\n" + "\n".join(statements) + "}\n"
        run(cxx, *flags, "-w", "-xc++", "-", "-o", program, source=source)
        return {re.sub("^(function.*);0$", r"\1", line).replace(";", ": ") for line in run(program).splitlines()}


def current(options: argparse.Namespace) -> dict[str, set[str]]:
    flags = [flag for flag in options.flags if flag]
    vendor = "cusparse" if options.backend == "cuda" else "hipsparse"
    lists = {
        "libsprocket": symbols(options.sprocket, "sprocket_"),
        "libhipsparse": symbols(options.dropin, ""),
        f"overlay-{vendor}": symbols(options.overlay, ""),
        "sprocket.h": declarations(options.cxx, flags, "distributed.h", "sprocket"),  # which includes it
    }
    # Each runtime has its own name for the complex types, so one back end speaks for all.
    if options.backend == "host":
        lists["libsprocket-host"] = symbols(options.sprocket, "sprocketHost")
        lists["hipsparse.h"] = declarations(options.cxx, flags, "hipsparse.h", "hipsparse")
    if options.backend == "cuda":
        lists["cusparse_legacy.h"] = declarations(options.cxx, flags, "cusparse_legacy.h", "sprocket")
    return lists


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--backend", "--cxx", "--sprocket", "--dropin", "--overlay"):
        parser.add_argument(name, required=True)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("flags", nargs="+", help="the compiler flags of a program that uses the drop-in")
    options = parser.parse_args()

    faults = []
    for name, entries in current(options).items():
        path = LISTS / f"{name}.txt"
        released = set(path.read_text().splitlines())
        if gone := released - entries:
            faults += [
                f"{path.name}: a caller would break, since this is gone or changed: {entry}" for entry in sorted(gone)
            ]
        elif options.record:
            path.write_text("".join(f"{entry}\n" for entry in sorted(entries)))
        elif new := entries - released:
            faults.append(f"{path.name} lacks {sorted(new)}. To promise them for ever: {RECORD}")
        print(f"{path.name}: {len(entries)} entries")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()

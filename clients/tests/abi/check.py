"""Holds the drop-in's headers and symbols to each other, and to hipSPARSE's own header of ROCm 6.4.3."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
INCLUDE = "#include <hipsparse/hipsparse.h>\n"
SONAMES = ("libhipsparse.so.1", "libhipsparse.so.4")
ROCM_7_HEADERS = ("types", "auxiliary", "generic-types", "generic-auxiliary")
# Ours that the vendor's header is too old to have.
NEWER = (
    r"hipsparse(Create(Const)?(Bsr|SlicedEll)|BlockedEllSetPointers)"
    r"|HIPSPARSE_(FORMAT_(BSR|SLICED_ELL)|SPMV_(BSR_ALG1|SELL_ALG1|CSR_ALG3))"
)

DESCRIBE = """
#include <cstdio>
#include <cxxabi.h>
#include <typeinfo>
static void show(const char* name, const std::type_info& type, int value = 0)
{
    std::printf("%s;%s;%d\\n", name, abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), value);
}
"""


def run(*command: str | Path, source: str = "") -> str:
    return subprocess.run(command, input=source, text=True, check=True, stdout=subprocess.PIPE).stdout


def require_none(faults: list[str]) -> None:
    if faults:
        sys.exit("\n".join(sorted(faults)))


def skip(reason: str) -> None:
    print(reason)
    sys.exit(SKIPPED)


class Header:
    """hipsparse.h as a compiler finds it with some flags."""

    def __init__(self, cc: str, flags: list[str]) -> None:
        self.flags = flags
        text = run(cc, *flags, "-E", "-P", "-xc", "-", source=INCLUDE)
        self.functions = set(re.findall(r"\b(hipsparse\w+)\s*\(", text))
        self.enumerators = set(re.findall(r"\bHIPSPARSE_\w+", text))

    def describe(self, cxx: str, names: set[str]) -> dict[str, tuple[str, int]]:
        """The type and value of each function or enumerator in `names`, in the compiler's own words."""
        calls = [f'show("{name}", typeid({name}));' for name in names & self.functions]
        calls += [f'show("{name}", typeid({name}), {name});' for name in names & self.enumerators]
        source = INCLUDE + DESCRIBE + "int main() {\n" + "\n".join(calls) + "}\n"
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch, "describe")
            run(cxx, *self.flags, "-w", "-xc++", "-", "-o", program, source=source)
            rows = [line.split(";") for line in run(program).splitlines()]
        return {name: (type_name, int(value)) for name, type_name, value in rows}


def vendor_header(cc: str) -> Header:
    prefix = os.environ.get("SPROCKET_TEST_ROCM")
    if prefix is None:
        skip("set SPROCKET_TEST_ROCM to the prefix that scripts/fetch_rocm.sh prints")
    if not Path(f"{prefix}/include/hipsparse/hipsparse.h").exists():
        sys.exit(f"SPROCKET_TEST_ROCM is '{prefix}', which has no include/hipsparse/hipsparse.h")
    return Header(cc, [f"-I{prefix}/include", "-D__HIP_PLATFORM_AMD__"])


def check_headers(args: argparse.Namespace) -> None:
    def compiles(source: str, *more: str) -> None:
        flags = [*args.flags, *more, "-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only"]
        run(args.cc, *flags, "-std=c99", "-xc", "-", source=source)
        run(args.cxx, *flags, "-std=c++11", "-xc++", "-", source=source)

    def creates(pointee: str) -> str:
        return (
            f"typedef {pointee}* matrix;\nhipsparseStatus_t create(matrix* a) {{ return hipsparseCreateCoo("
            "a, 0, 0, 0, 0, 0, 0, HIPSPARSE_INDEX_32I, HIPSPARSE_INDEX_BASE_ZERO, HIP_R_32F); }\n"
        )

    compiles(INCLUDE + creates("void"))
    compiles("#include <hipsparse.h>\n" + creates("void"))
    split = "".join(f"#include <hipsparse/hipsparse-{name}.h>\n" for name in ROCM_7_HEADERS)
    compiles(split + creates("struct hipsparseSpMatDescr_st"), "-DSPROCKET_HIPSPARSE_MAJOR=4")


def check_exports(args: argparse.Namespace) -> None:
    declared = Header(args.cc, args.flags).functions
    for soname in SONAMES:
        library = args.libraries / soname
        # A version tag would show as part of the name.
        exported = {line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()}
        require_none(
            [f"{name} is declared but not exported by {soname}" for name in declared - exported]
            + [f"{name} is exported by {soname} but not declared" for name in exported - declared]
        )
        if f"soname: [{soname}]" not in run("readelf", "-d", library):
            sys.exit(f"{soname} has another soname")


def check_vendor_link(args: argparse.Namespace) -> None:
    """A program built with the vendor's header finds every function under each soname when it starts."""
    vendor = vendor_header(args.cc)
    shared = sorted(vendor.functions & Header(args.cc, args.flags).functions)
    table = ",\n".join(f"(function){name}" for name in shared)
    source = f"{INCLUDE}typedef void (*function)(void);\nfunction used[] = {{{table}}};\nint main(void) {{}}\n"
    for soname in SONAMES:
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch, "program")
            link = [f"-L{args.libraries}", f"-l:{soname}", f"-Wl,-rpath,{args.libraries}", *args.link]
            run(args.cc, *vendor.flags, "-w", "-xc", "-", *link, "-o", program, source=source)
            run(program)
        print(f"linked {len(shared)} functions from {soname}")


def check_vendor_declarations(args: argparse.Namespace) -> None:
    vendor = vendor_header(args.cc)
    # Over the same HIP headers, so that the complex types are the same.
    ours = Header(args.cc, [f"-I{args.include}", *vendor.flags])
    names = {name for name in ours.functions | ours.enumerators if not re.fullmatch(NEWER, name)}
    actual = ours.describe(args.cxx, names)
    our_enums = {actual[name][0] for name in names & ours.enumerators}
    expected = {
        name: description
        for name, description in vendor.describe(args.cxx, ours.functions | vendor.enumerators).items()
        if name in vendor.functions or description[0] in our_enums
    }
    require_none(
        [
            f"{name} is {actual.get(name)}, and should be {expected.get(name)}"
            for name in actual.keys() | expected.keys()
            if actual.get(name) != expected.get(name)
        ]
    )
    print(f"compared {len(names & ours.functions)} functions and {len(names & ours.enumerators)} enumerators")


def main() -> None:
    checks = {
        "headers": check_headers,
        "exports": check_exports,
        "vendor-link": check_vendor_link,
        "vendor-declarations": check_vendor_declarations,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--cc", required=True, help="the C compiler")
    parser.add_argument("--cxx", required=True, help="the C++ compiler")
    parser.add_argument("--libraries", required=True, type=Path, help="the folder with our libhipsparse")
    parser.add_argument("--link", action="append", default=[], help="a flag that a program needs to link it")
    parser.add_argument("--include", required=True, help="the folder with our hipsparse/hipsparse.h")
    parser.add_argument("flags", nargs="+", help="the compiler flags of a program that uses the drop-in")
    args = parser.parse_args()
    args.flags = [flag for flag in args.flags if flag]
    checks[args.check](args)


if __name__ == "__main__":
    main()

"""Holds the drop-in's headers and symbols to each other, and to the hipSPARSE header that Debian ships."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
INCLUDE = "#include <hipsparse/hipsparse.h>\n"
VENDOR_HEADER = Path("/usr/include/hipsparse/hipsparse.h")
VENDOR_FLAGS = ["-D__HIP_PLATFORM_AMD__"]

# What changed between that header (hipSPARSE 2.3.2, of ROCm 5.3) and ROCm 6.2.
ADDED_FUNCTIONS = r"GetError(Name|String)|CscGet|Csr2cscEx2(_bufferSize)?|\w*Const\w+"
ADDED_FUNCTION_COUNT = 23
NEWLY_CONST_PARAMETERS = {
    r"Destroy(Sp|Dn)(Vec|Mat)|SpVecGetIndexBase|DnMatGetStridedBatch": [0],
    r"SpMatGet(Size|Format|IndexBase|StridedBatch|Attribute)": [0],
    r"Gather|Scatter|SparseToDense\w*|DenseToSparse\w+": [1],
    r"SpMV\w*": [3, 4],
    r"SpVV\w*": [2, 3],
}
NEW_ENUM_VALUES = {
    "HIPSPARSE_ORDER_COL": ("hipsparseOrder_t", 1),
    "HIPSPARSE_ORDER_ROW": ("hipsparseOrder_t", 2),
    "HIPSPARSE_SPMV_ALG_DEFAULT": ("hipsparseSpMVAlg_t", 0),
    "HIPSPARSE_SPMV_COO_ALG1": ("hipsparseSpMVAlg_t", 1),
    "HIPSPARSE_SPMV_CSR_ALG1": ("hipsparseSpMVAlg_t", 2),
    "HIPSPARSE_SPMV_CSR_ALG2": ("hipsparseSpMVAlg_t", 3),
    "HIPSPARSE_SPMV_COO_ALG2": ("hipsparseSpMVAlg_t", 4),
    "HIPSPARSE_CSR2CSC_ALG_DEFAULT": ("hipsparseCsr2CscAlg_t", 0),
    "HIPSPARSE_CSR2CSC_ALG1": ("hipsparseCsr2CscAlg_t", 1),
    "HIPSPARSE_CSR2CSC_ALG2": ("hipsparseCsr2CscAlg_t", 2),
}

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
    if not VENDOR_HEADER.exists():
        skip(f"{VENDOR_HEADER} is absent; it comes with libhipsparse-dev")
    return Header(cc, VENDOR_FLAGS)


def as_in_rocm_6(name: str, old: tuple[str, int]) -> tuple[str, int]:
    for pattern, positions in NEWLY_CONST_PARAMETERS.items():
        if re.fullmatch(f"hipsparse({pattern})", name):
            result, parameter_list = old[0].removesuffix(")").split("(")
            parameters = parameter_list.split(", ")
            for position in positions:
                parameters[position] = parameters[position].replace("void*", "void const*")
            return f"{result}({', '.join(parameters)})", 0
    return old


def check_headers(args: argparse.Namespace) -> None:
    use = "hipsparseStatus_t destroy(hipsparseHandle_t handle) { return hipsparseDestroy(handle); }\n"
    strict = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only"]
    for spelling in (INCLUDE, "#include <hipsparse.h>\n"):
        run(args.cc, *args.flags, *strict, "-std=c99", "-xc", "-", source=spelling + use)
        run(args.cxx, *args.flags, *strict, "-std=c++11", "-xc++", "-", source=spelling + use)


def check_exports(args: argparse.Namespace) -> None:
    declared = Header(args.cc, args.flags).functions
    # A version tag would show as part of the name.
    exported = {line.split()[-1] for line in run("nm", "-D", "--defined-only", args.library).splitlines()}
    require_none(
        [f"{name} is declared but not exported" for name in declared - exported]
        + [f"{name} is exported but not declared" for name in exported - declared]
    )
    if "[libhipsparse.so.1]" not in run("readelf", "-d", args.library):
        sys.exit("the soname is not libhipsparse.so.1")


def check_vendor_link(args: argparse.Namespace) -> None:
    shared = sorted(vendor_header(args.cc).functions & Header(args.cc, args.flags).functions)
    table = ",\n".join(f"(function){name}" for name in shared)
    source = f"{INCLUDE}typedef void (*function)(void);\nfunction used[] = {{{table}}};\nint main(void) {{}}\n"
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program")
        run(args.cc, *VENDOR_FLAGS, "-xc", "-", "-xnone", args.library, "-o", program, source=source)
    print(f"linked {len(shared)} functions")


def check_vendor_declarations(args: argparse.Namespace) -> None:
    vendor = vendor_header(args.cc)
    probe = INCLUDE + "hipsparseVersionMajor hipsparseVersionMinor hipsparseVersionPatch"
    if run(args.cc, *VENDOR_FLAGS, "-E", "-P", "-xc", "-", source=probe).split()[-3:] != ["2", "3", "2"]:
        skip(f"{VENDOR_HEADER} is not version 2.3.2, the one whose differences are listed here")
    # Over the same HIP headers, so that the complex types are the same.
    ours = Header(args.cc, [f"-I{args.include}", *VENDOR_FLAGS])

    added = {name for name in ours.functions if re.fullmatch(f"hipsparse({ADDED_FUNCTIONS})", name)}
    if len(added) != ADDED_FUNCTION_COUNT:
        sys.exit(f"{len(added)} of the {ADDED_FUNCTION_COUNT} functions added since ROCm 5.3 are declared")

    actual = ours.describe(args.cxx, (ours.functions - added) | ours.enumerators)
    old = vendor.describe(args.cxx, ours.functions | vendor.enumerators)
    our_enums = {actual[name][0] for name in ours.enumerators}
    expected = {
        name: as_in_rocm_6(name, description)
        for name, description in old.items()
        if name in vendor.functions or description[0] in our_enums
    } | NEW_ENUM_VALUES
    require_none(
        [
            f"{name} is {actual.get(name)}, and should be {expected.get(name)}"
            for name in actual.keys() | expected.keys()
            if actual.get(name) != expected.get(name)
        ]
    )
    print(f"compared {len(actual)} functions and enumerators")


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
    parser.add_argument("--library", required=True, help="our libhipsparse")
    parser.add_argument("--include", required=True, help="the folder with our hipsparse/hipsparse.h")
    parser.add_argument("flags", nargs="+", help="the compiler flags of a program that uses the drop-in")
    args = parser.parse_args()
    args.flags = [flag for flag in args.flags if flag]
    checks[args.check](args)


if __name__ == "__main__":
    main()

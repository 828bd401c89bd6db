"""Holds the overlay for cuSPARSE to NumPy on the host back end, which tests cuSPARSE's conventions with no GPU."""

import argparse
import ctypes
import sys

from cases import all_cases
from differential import outcome
from side import Runtime, Side
from verdict import difference


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for library in ("overlay", "vendor", "sprocket"):
        parser.add_argument(library)
    options = parser.parse_args()
    overlay, vendor, handle = ctypes.CDLL(options.overlay), ctypes.CDLL(options.vendor), ctypes.c_void_p()
    runtime = Runtime(options.sprocket, "sprocketHost")
    vendor.cusparseCreate(ctypes.byref(handle))

    faults, compared = [], 0
    for case in all_cases(is_cusparse=True, thorough=False):
        if case.expect is not None and "tolerance=-1" not in case.name:  # which is refused
            compared += 1
            if wrong := difference(
                case.expect().outputs, outcome(Side(runtime, vendor, overlay, "cusparse", handle), case)
            ):
                faults.append(f"{case.name}: NumPy / overlay: {wrong}")
    print(f"{compared} cases")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()

"""Runs a Python program with the sparse conversions of SciPy, CuPy and PyTorch sent to Sprocket."""

import os
import runpy
import sys

from . import accelerate

USAGE = f"""usage: python -m sprocket script.py [arguments]
       python -m sprocket -m module [arguments]

{__doc__}
SPROCKET_LOG=1 says which calls it serves."""


def main() -> None:
    match sys.argv[1:]:
        case ["-h" | "--help"]:
            print(USAGE)
        case ["-m", module, *arguments]:
            sys.argv[1:] = arguments
            accelerate()
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *arguments] if not script.startswith("-"):
            if not os.path.exists(script):
                sys.exit(f"sprocket: there is no file {script}")
            sys.argv[:] = [script, *arguments]
            # As Python does, look for modules beside the script, and not in the working directory.
            if not getattr(sys.flags, "safe_path", False):
                sys.path[0] = os.path.dirname(os.path.realpath(script))
            accelerate()
            runpy.run_path(script, run_name="__main__")
        case _:
            print(USAGE, file=sys.stderr)
            sys.exit(2)


if __name__ == "__main__":
    main()

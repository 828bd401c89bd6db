"""Converts and prunes sparse matrices, on GPUs and the CPU.

Each function takes the arrays and matrices of NumPy and SciPy, CuPy, PyTorch or JAX, and returns the same kind on the
same device. Importing this package imports none of those, and starts no GPU.
"""

from . import _native
from ._accelerate import accelerate
from ._convert import assemble, convert, select
from ._matrix import Packed
from ._prune import prune, prune_together
from ._results import Refresh

__all__ = ["Packed", "Refresh", "accelerate", "assemble", "backend", "convert", "prune", "prune_together", "select"]
__version__ = _native.version

backend = _native.backend
"""What this build runs on besides the CPU: "cuda", "amd", or "host" for nothing else."""

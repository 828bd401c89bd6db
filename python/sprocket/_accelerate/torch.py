"""The methods of PyTorch's tensors."""

from typing import Any

import torch

from .. import _arguments as arguments
from .._engine import run
from .._frameworks.torch import FORMATS
from .._results import Request, target_for
from . import limits
from .patching import is_known, patch, require

# The conversions from each layout where PyTorch gives Sprocket's order, and shares no array with the source.
ROUTES = {
    torch.strided: {"coo", "csr", "csc", "bsr"},
    torch.sparse_coo: {"coo", "csr", "csc", "bsr", "dense"},
    torch.sparse_csr: {"csc", "bsr", "dense"},
    torch.sparse_csc: {"csr", "bsr", "dense"},
    torch.sparse_bsr: {"dense"},
}
# PyTorch lacks kernels for some of the others, and then its error is due.
DTYPES = {
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.complex64, torch.complex128),
}


def _is_watched(a: Any) -> bool:
    """Whether something follows the operations on `a`, and would miss ours."""
    return bool(
        torch.jit.is_tracing()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch.autograd.forward_ad._current_level >= 0
        or (a.requires_grad and torch.is_grad_enabled())
    )


def _job(layout: Any, format: str) -> str:
    if layout is torch.strided:
        return "dense to blocks" if format == "bsr" else "from dense"
    return "to dense" if format == "dense" else "assemble" if layout is torch.sparse_coo else "transpose"


def _converted(a: Any, format: str, blocksize: Any = None) -> Any:
    require(not torch.compiler.is_compiling())
    require(not torch.overrides.has_torch_function_unary(a), "it is a subclass, or a mode is active")
    require(format in ROUTES.get(a.layout, ()))
    entries = a.numel() if a.layout is torch.strided else a._nnz()
    job = _job(a.layout, format)
    has_many = torch.get_num_threads() >= limits.MANY_THREADS
    limits.require_gain(entries, limits.TORCH_ON_GPU[job] if a.is_cuda else limits.TORCH_ON_CPU[job][has_many])
    require(not (format == "csr" and a.layout is torch.sparse_coo and a.is_coalesced()), "it is already in order")
    require(entries > 1, "it is all but empty")
    require(a.dim() == 2, "it does not have two dimensions")
    require(a.dtype in DTYPES, "its dtype is unusual")
    require(not _is_watched(a), "its gradient is needed, or it is being traced")

    framework, source = arguments.source_of(a)
    # PyTorch takes its compressed layouts to be sorted, and does not sort them.
    sums = source.format == "coo" or format in ("dense", "bsr")
    target = target_for(framework, source, Request(source.shape, format, blocksize))
    matrix = run(framework, source, {"assembly": "ASSEMBLE_SUM"} if sums else {}, target).matrix
    return matrix.values if format == "dense" else framework.build(matrix, a)


def coalesce(a: Any) -> Any:
    require(not torch.compiler.is_compiling() and a.layout is torch.sparse_coo and not a.is_coalesced())
    return _converted(a, "coo")


def to_sparse(a: Any, *, layout: Any = None, blocksize: Any = None) -> Any:
    layout = torch.sparse_coo if layout is None else layout
    require(layout is not a.layout and layout in FORMATS)
    return _converted(a, FORMATS[layout], blocksize)


def to_sparse_bsr(a: Any, blocksize: Any) -> Any:
    require(isinstance(blocksize, tuple | list), "its blocksize is unusual")
    return _converted(a, "bsr", blocksize)


def install() -> None:
    if not is_known("PyTorch", torch.__version__, (2, 6), (2, 16)):
        return
    patch(torch.Tensor, "coalesce", coalesce)
    patch(torch.Tensor, "to_sparse", to_sparse)
    patch(torch.Tensor, "to_sparse_csr", lambda a: _converted(a, "csr"))
    patch(torch.Tensor, "to_sparse_csc", lambda a: _converted(a, "csc"))
    patch(torch.Tensor, "to_sparse_bsr", to_sparse_bsr)
    patch(torch.Tensor, "to_dense", lambda a: _converted(a, "dense"))

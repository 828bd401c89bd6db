"""Gradients for PyTorch. They go back along the positions that the library traced on the way forward."""

import dataclasses
from typing import Any

import torch

from ._engine import Outcome, Target, run
from ._frameworks import Framework
from ._matrix import Array, Matrix


def _at(values: Array, positions: Array) -> Array:
    """Position -1 gives zero."""
    return torch.cat([values.flatten(), values.new_zeros(1)])[positions]


def _sums(values: Array, positions: Array, size: int) -> Array:
    """Position -1 goes nowhere."""
    return values.new_zeros(size + 1).index_add(0, positions + 1, values)[1:]


class _Route(torch.autograd.Function):  # type: ignore[misc]
    """From the values of the source to those of the result."""

    @staticmethod
    def forward(context: Any, values: Array, outcome: Outcome, assembly: str) -> Array:
        context.dtype, context.assembly = values.dtype, assembly
        compares = assembly in ("ASSEMBLE_LEAST", "ASSEMBLE_GREATEST")
        context.save_for_backward(outcome.destinations, outcome.origins, values if compares else None)
        return outcome.matrix.values.detach()

    @staticmethod
    def backward(context: Any, gradient: Array) -> tuple[Array, None, None]:
        destinations, origins, values = context.saved_tensors
        gradient = (gradient if context.dtype.is_complex else gradient.real).to(context.dtype)
        if origins is None:
            return _at(gradient, destinations), None, None

        # Inputs that were merged share an origin, and so do all copies of an output.
        size = destinations.numel()
        group = torch.where(destinations.flatten() < 0, -1, _at(origins, destinations.flatten()))
        total = _at(_sums(gradient.flatten(), origins.flatten(), size), group)
        if context.assembly != "ASSEMBLE_SUM":
            counts = _contributes(context.assembly, group, values)
            total = total * counts / _at(_sums(counts.long(), group, size), group).clamp(min=1)
        return total.reshape(destinations.shape), None, None


def _contributes(assembly: str, group: Array, values: Array) -> Array:
    if assembly == "ASSEMBLE_MEAN":
        return group >= 0
    if assembly in ("ASSEMBLE_FIRST", "ASSEMBLE_LAST"):
        return group == torch.arange(len(group), device=group.device)
    reduction = "amin" if assembly == "ASSEMBLE_LEAST" else "amax"
    values = values.detach()
    best = values.new_zeros(len(group) + 1).scatter_reduce(0, group + 1, values, reduction, include_self=False)
    return values == best[group + 1]


class _StoredValues(torch.autograd.Function):  # type: ignore[misc]
    """The values of COO with duplicates, which PyTorch does not differentiate."""

    @staticmethod
    def forward(context: Any, a: Any, framework: Framework, source: Matrix) -> Array:
        context.framework, context.source = framework, source
        return source.values.detach()

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, gradient: Array) -> tuple[Any, None, None]:
        # Duplicates have the same gradient, and it must count once.
        source = dataclasses.replace(context.source, values=gradient)
        target = Target("coo", source.shape, str(gradient.dtype).removeprefix("torch."))
        outcome = run(context.framework, source, {"assembly": "ASSEMBLE_FIRST"}, target)
        return context.framework.build(outcome.matrix, None), None, None


class _Compressed(torch.autograd.Function):  # type: ignore[misc]
    """Builds CSR, CSC or BSR. The backward pass of PyTorch's own constructor makes the gradient dense."""

    @staticmethod
    def forward(context: Any, values: Array, framework: Framework, matrix: Matrix) -> Any:
        context.set_materialize_grads(False)
        context.framework, context.matrix = framework, matrix
        return framework.build(matrix, None)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Array, None, None]:
        framework, matrix = context.framework, context.matrix
        if gradient is None:
            return None, None, None
        if gradient.layout is not torch.strided and gradient.layout is not torch.sparse_coo:
            given = framework.read(gradient, "the gradient")
            if _have_one_pattern(given, matrix):
                return gradient.values(), None, None
        shape = matrix.values.shape
        numbered = dataclasses.replace(matrix, values=torch.arange(shape.numel(), device=framework.device).view(shape))
        places = run(framework, numbered, {"assembly": "ASSEMBLE_SUM"}, Target("coo", matrix.shape, "int64")).matrix
        if gradient.layout is torch.strided:
            found = gradient[places.rows, places.columns]
        else:
            pattern = framework.build(dataclasses.replace(places, values=matrix.values.flatten()), None)
            found = gradient.to_sparse_coo().coalesce().sparse_mask(pattern).values()
        return _sums(found, places.values, shape.numel()).view(shape), None, None


def _have_one_pattern(a: Matrix, b: Matrix) -> bool:
    indices = "rows" if a.format == "csc" else "columns"
    alike = a.format == b.format and a.values.shape == b.values.shape
    return alike and all(torch.equal(getattr(a, name), getattr(b, name)) for name in ("offsets", indices))


def with_gradient(framework: Framework, given: Any, source: Matrix, assembly: str, outcome: Outcome) -> Any:
    """The result, joined to the tensor that its values came from."""
    if given.layout is torch.strided:
        values = given
    elif given.layout is torch.sparse_coo and not given.is_coalesced():
        values = _StoredValues.apply(given, framework, source)
    else:
        values = given.values()
    values = _Route.apply(values, outcome, assembly)
    match outcome.matrix.format:
        case "dense":
            return values
        case "coo":
            return framework.build(dataclasses.replace(outcome.matrix, values=values), None)
        case _:
            return _Compressed.apply(values, framework, outcome.matrix)

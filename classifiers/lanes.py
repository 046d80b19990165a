"""Eight float32 values that kernels handle as one, in a vector register.

Sparse learning is bound by memory access, and a row of eight weights costs as much to reach as one weight. So eight
models are trained or scored for the price of one. numba does not vectorise so short a loop, hence this type.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

WIDTH = 8
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _VECTOR)


_LANES = _Lanes()


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return builder.gep(builder.bitcast(matrix.data, _VECTOR.as_pointer()), [row])


def _is_matrix(matrix: Any) -> bool:
    return isinstance(matrix, types.Array) and matrix.dtype == types.float32 and matrix.layout == "C"


@intrinsic
def load(_: Any, matrix: Any, row: Any) -> Any:
    """A row of a contiguous (n, 8) float32 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=4)

    return (_LANES(matrix, row), emit) if _is_matrix(matrix) else None


@intrinsic
def store(_: Any, matrix: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return (types.none(matrix, row, lanes), emit) if _is_matrix(matrix) else None


def repeated(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = context.cast(builder, arguments[0], signature.args[0], types.float32)
        return repeated(builder, number, WIDTH)

    return _LANES(value), emit


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _reduction(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def reduce(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [builder.extract_element(arguments[0], ir.IntType(32)(lane)) for lane in range(WIDTH)]
            while len(values) > 1:
                values = [instruction(builder, *pair) for pair in zip(values[::2], values[1::2], strict=True)]
            return values[0]

        return types.float32(lanes), emit

    return reduce


largest, total = _reduction(_larger), _reduction(ir.IRBuilder.fadd)


def _lanewise(function: Callable[..., Any], instruction: Callable[[Any, Any, Any], Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _LANES(left, right), lambda context, builder, signature, arguments: instruction(builder, *arguments)

    @overload(function)
    def choose(left: Any, right: Any) -> Any:
        if left != _LANES or right != _LANES:
            return None

        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation


def maximum(left: Any, right: Any) -> Any:
    """The larger in each lane. Like the rest of this module, it exists only inside kernels."""
    raise NotImplementedError


_lanewise(operator.add, partial(ir.IRBuilder.fadd, flags=["contract"]))
_lanewise(operator.sub, ir.IRBuilder.fsub)
_lanewise(operator.mul, partial(ir.IRBuilder.fmul, flags=["contract"]))
_lanewise(operator.truediv, ir.IRBuilder.fdiv)
_lanewise(maximum, _larger)

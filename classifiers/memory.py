"""Instructions that kernels need and numba lacks: to read many values at once or ahead of time, and to spare branches.

A loop over a word's letters would stall at every word's end. Nothing here checks bounds: a text must have `REACH`
bytes to spare.
"""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types

from classifiers.lanes import intrinsic, repeated

REACH = 32
LINE = 64
"""The bytes of a cache line."""
AHEAD = 32
"""How many items early a loop should prefetch."""
_BYTES = ir.VectorType(ir.IntType(8), REACH)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    text = context.make_array(signature.args[0])(context, builder, arguments[0])
    at = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return builder.bitcast(builder.gep(text.data, [at]), kind.as_pointer())


def _read(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    return builder.load(_address(context, builder, signature, arguments, kind), align=1)


@intrinsic
def eight_bytes(_: Any, text: Any, at: Any) -> Any:
    """As one number, the first lowest."""
    return types.uint64(text, at), partial(_read, kind=ir.IntType(64))


@intrinsic
def between(_: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each of the next `REACH` bytes, set where it is from `low` to `high`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lows, highs = (repeated(builder, builder.trunc(bound, _BYTES.element), REACH) for bound in arguments[2:])
        above = builder.sub(_read(context, builder, signature, arguments, _BYTES), lows)
        inside = builder.icmp_unsigned("<=", above, builder.sub(highs, lows))
        return builder.zext(builder.bitcast(inside, ir.IntType(REACH)), ir.IntType(64))

    return types.int64(text, at, types.int64, types.int64), emit


@intrinsic
def equal(_: Any, numbers: Any, at: Any, number: Any) -> Any:
    """A bit for each of the next eight 32-bit numbers, set where it is this one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        eight = _read(context, builder, signature, arguments, ir.VectorType(ir.IntType(32), 8))
        same = builder.icmp_unsigned("==", eight, repeated(builder, arguments[2], 8))
        return builder.zext(builder.bitcast(same, ir.IntType(8)), ir.IntType(64))

    return types.int64(numbers, at, types.uint32), emit


@intrinsic
def add_line(_: Any, sums: Any, to: Any, weights: Any, at: Any, amount: Any) -> Any:
    """sums[to:to+LINE] += amount · weights[at:at+LINE], where the sums are float32 and the weights int8."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers, source = ir.VectorType(ir.FloatType(), LINE), types.none(*signature.args[2:])
        line = builder.sitofp(
            _read(context, builder, source, arguments[2:], ir.VectorType(ir.IntType(8), LINE)), numbers
        )
        address = _address(context, builder, signature, arguments, numbers)
        scaled = builder.fmul(line, repeated(builder, arguments[4], LINE), flags=["contract"])
        builder.store(builder.fadd(builder.load(address, align=4), scaled, flags=["contract"]), address, align=4)
        return context.get_dummy_value()

    return types.none(sums, to, weights, at, types.float32), emit


@intrinsic
def leading_run(_: Any, bits: Any) -> Any:
    """How many of the lowest bits are set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(builder.not_(arguments[0]), ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def choose(_: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """`chosen if condition else other` for integers, with no branch to mispredict."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = builder.select(*arguments)
        result.set_metadata("unpredictable", builder.module.add_metadata([]))
        return result

    return types.int64(types.boolean, types.int64, types.int64), emit


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Starts to bring an item of a contiguous array into the cache, so that slow reads overlap. Any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, number = _address(context, builder, signature, arguments, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(array, at), emit

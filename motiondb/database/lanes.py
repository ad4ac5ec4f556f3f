"""Sixteen lanes as one value in a kernel: of a float32, a pair of int16 or an int32 sum each.

These are LLVM's generic vectors, which it maps to whatever vector units the processor has.
An array is addressed by its flat index, and no bounds are checked.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 16
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic

_SHORT, _INT = ir.IntType(16), ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


_PAIRS = ir.VectorType(_SHORT, 2 * LANES)
_SUMS = ir.VectorType(_INT, LANES)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(f"motiondb_{name}")


_LANES, _LANE_PAIRS, _LANE_SUMS = map(_Vector, ("floats", "pairs", "sums"))
_KINDS = {_LANES: _VECTOR, _LANE_PAIRS: _PAIRS, _LANE_SUMS: _SUMS}
extending.register_model(_Vector)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _KINDS[kind])
)


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """Of the element that the first two arguments name, as a pointer to `kind`."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), kind.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(lanes))(lanes))


def _spread(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT(0))
    return _shuffled(builder, vector, [0] * LANES)


def _plus_squares(builder: Any, sums: Any, pairs: Any) -> Any:
    wide = builder.sext(pairs, ir.VectorType(_INT, 2 * LANES))
    squares = builder.mul(wide, wide)
    halves = (_shuffled(builder, squares, list(range(at, 2 * LANES, 2))) for at in (0, 1))
    return builder.add(sums, builder.add(*halves))


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _VECTOR), align=1)

    return _LANES(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, _VECTOR), align=1)

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, types.intp), emit


@intrinsic
def least(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rest = values[0]
        while half := rest.type.count // 2:
            halves = [_shuffled(builder, rest, list(range(at, at + half))) for at in (0, half)]
            rest = builder.select(builder.fcmp_ordered("<", *halves), *halves)
        return builder.extract_element(rest, _INT(0))

    return types.float32(_LANES), emit


@intrinsic
def at_most(_: Any, lanes: Any, bar: Any) -> Any:
    """A bit for each lane that holds `bar` or less."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        within = builder.fcmp_ordered("<=", values[0], _spread(builder, values[1]))
        bits = builder.bitcast(within, ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_LANES, types.float32), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit


@intrinsic
def plus_square(_: Any, total: Any, value: Any) -> Any:
    """total + value², rounded twice on every processor, as numpy and plain C round it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # numba would allow fusing on an instruction that had no flag of its own.
        square = builder.fmul(values[1], values[1], flags=["nsz"])
        return builder.fadd(values[0], square, flags=["nsz"])

    return types.float64(types.float64, types.float64), emit


@intrinsic
def without(_: Any, lanes: Any, lane: Any) -> Any:
    """With infinity in one lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = ir.VectorType(_INT, LANES)(list(range(LANES)))
        chosen = builder.icmp_signed("==", numbers, _spread(builder, values[1]))
        return builder.select(chosen, _VECTOR([float("inf")] * LANES), values[0])

    return _LANES(_LANES, types.int32), emit


@intrinsic
def load_pairs(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _PAIRS), align=1)

    return _LANE_PAIRS(array, types.intp), emit


@intrinsic
def repeated_pair(_: Any, array: Any, at: Any) -> Any:
    """The two halves of one four-byte element, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pair = builder.load(_address(context, builder, signature, values, _INT), align=1)
        return builder.bitcast(_spread(builder, pair), _PAIRS)

    return _LANE_PAIRS(array, types.intp), emit


@intrinsic
def store_half(_: Any, array: Any, at: Any, half: Any, value: Any) -> Any:
    """Put an int16 in half 0 or 1 of a four-byte element."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pair = _address(context, builder, signature, values, _SHORT)
        builder.store(values[3], builder.gep(pair, [values[2]]))

    return types.void(array, types.intp, types.intp, types.int16), emit


@intrinsic
def clamped(_: Any, pairs: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        raised = _call(builder, f"llvm.smax.v{2 * LANES}i16", _PAIRS, *values[:2])
        return _call(builder, f"llvm.smin.v{2 * LANES}i16", _PAIRS, raised, values[2])

    return _LANE_PAIRS(_LANE_PAIRS, _LANE_PAIRS, _LANE_PAIRS), emit


@intrinsic
def no_sums(_: Any) -> Any:
    return _LANE_SUMS(), lambda *_: _SUMS(None)


@intrinsic
def plus_squares(_: Any, sums: Any, pairs: Any, slopes: Any, shifts: Any) -> Any:
    """Adds ((pair * slope >> 16) - shift)² for both numbers of each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.VectorType(_INT, 2 * LANES)
        products = builder.mul(builder.sext(values[1], wide), builder.sext(values[2], wide))
        scaled = builder.trunc(builder.ashr(products, wide([16] * 2 * LANES)), _PAIRS)
        return _plus_squares(builder, values[0], builder.sub(scaled, values[3]))

    return _LANE_SUMS(_LANE_SUMS, _LANE_PAIRS, _LANE_PAIRS, _LANE_PAIRS), emit


@intrinsic
def costs_of(_: Any, sums: Any, unit: Any, biases: Any) -> Any:
    """sums * unit + biases."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        scaled = builder.fmul(builder.sitofp(values[0], _VECTOR), _spread(builder, values[1]))
        return builder.fadd(scaled, values[2])

    return _LANES(_LANE_SUMS, types.float32, _LANES), emit


@intrinsic
def plus_gaps(_: Any, sums: Any, pairs: Any, others: Any) -> Any:
    """Adds (pair - other)² for both numbers of each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _plus_squares(builder, values[0], builder.sub(values[1], values[2]))

    return _LANE_SUMS(_LANE_SUMS, _LANE_PAIRS, _LANE_PAIRS), emit


@intrinsic
def total_of(_: Any, sums: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total = _call(builder, f"llvm.vector.reduce.add.v{LANES}i32", _INT, values[0])
        return builder.sext(total, ir.IntType(64))

    return types.int64(_LANE_SUMS), emit


@intrinsic
def sums_below(_: Any, sums: Any, bar: Any) -> Any:
    """A bit for each lane that holds less than `bar`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        within = builder.icmp_signed("<", values[0], _spread(builder, values[1]))
        return builder.zext(builder.bitcast(within, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_LANE_SUMS, types.int32), emit


@intrinsic
def sum_in(_: Any, sums: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sext(builder.extract_element(values[0], values[1]), ir.IntType(64))

    return types.int64(_LANE_SUMS, types.int64), emit

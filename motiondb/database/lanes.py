"""Sixteen float32 numbers as one value in a kernel.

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

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("motiondb_lanes")


_LANES = _Lanes()
extending.register_model(_Lanes)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _VECTOR)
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


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """Consecutive elements of an array of float32 or of signed integers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.VectorType(context.get_data_type(array.dtype), LANES)
        found = builder.load(_address(context, builder, signature, values, kind), align=1)
        return found if kind == _VECTOR else builder.sitofp(found, _VECTOR)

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
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _shuffled(
            builder, builder.insert_element(_VECTOR(None), values[0], _INT(0)), [0] * LANES
        )

    return _LANES(types.float32), emit


@intrinsic
def times_plus(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, *values)

    return _LANES(_LANES, _LANES, _LANES), emit


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lesser(builder, *values)

    return _LANES(_LANES, _LANES), emit


@intrinsic
def greater(_: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return _LANES(_LANES, _LANES), emit


@intrinsic
def least(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rest = values[0]
        while half := rest.type.count // 2:
            halves = (_shuffled(builder, rest, list(range(at, at + half))) for at in (0, half))
            rest = _lesser(builder, *halves)
        return builder.extract_element(rest, _INT(0))

    return types.float32(_LANES), emit


@intrinsic
def at_most(_: Any, a: Any, b: Any) -> Any:
    """A bit for each lane in which a <= b."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *values), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_LANES, _LANES), emit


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

"""Numbers. Integers are exact to 64 bits, and one float makes the result a float."""

import math
from collections.abc import Callable

from runtime.expressions.errors import ExpressionError
from runtime.expressions.functions.registry import Number, function
from runtime.expressions.scope import Scope
from runtime.expressions.values import Json, checked_number, type_name

_LONGEST_RANGE = 100_000
_RANGE_ITEMS = range(-(2**31), 2**31)


@function("add")
def add(left: Number, right: Number) -> Number:
    """The sum."""
    return checked_number(left + right)


@function("sub")
def sub(left: Number, right: Number) -> Number:
    """The first number minus the second."""
    return checked_number(left - right)


@function("mul")
def mul(left: Number, right: Number) -> Number:
    """The product."""
    return checked_number(left * right)


@function("div")
def div(dividend: Number, divisor: Number) -> Number:
    """The quotient. That of two integers is cut toward zero."""
    _check_divisor(divisor)
    if isinstance(dividend, float) or isinstance(divisor, float):
        return checked_number(dividend / divisor)
    return checked_number((dividend - mod(dividend, divisor)) // divisor)


@function("mod")
def mod(dividend: Number, divisor: Number) -> Number:
    """The remainder, with the sign of the dividend."""
    _check_divisor(divisor)
    if isinstance(dividend, float) or isinstance(divisor, float):
        return math.fmod(dividend, divisor)
    return dividend % abs(divisor) if dividend >= 0 else -(-dividend % abs(divisor))


def _check_divisor(divisor: Number) -> None:
    if divisor == 0:
        raise ExpressionError("cannot divide by zero.")


@function("max")
def max_(first: Number | list[Json], *more: Number) -> Number:
    """The largest of some numbers, or of one array of numbers."""
    return _extreme(max, first, more)


@function("min")
def min_(first: Number | list[Json], *more: Number) -> Number:
    """The smallest of some numbers, or of one array of numbers."""
    return _extreme(min, first, more)


def _extreme(
    choose: Callable[[list[Number]], Number], first: Number | list[Json], more: tuple[Number, ...]
) -> Number:
    numbers: list[Json] = first if isinstance(first, list) and not more else [first, *more]
    if not numbers:
        raise ExpressionError("the array is empty.")
    types = set(map(type_name, numbers))
    if others := types - {"Integer", "Float"}:
        raise ExpressionError(f"takes numbers or one array of numbers, but found {min(others)}.")
    return float(choose(numbers)) if "Float" in types else choose(numbers)


@function("range")
def range_(start: int, count: int) -> list[Json]:
    """`count` consecutive integers from `start`."""
    if not 0 <= count <= _LONGEST_RANGE:
        raise ExpressionError(f"count must be from 0 to {_LONGEST_RANGE:,}, not {count}.")
    if start not in _RANGE_ITEMS or start + count > _RANGE_ITEMS.stop:
        raise ExpressionError(f"every item must be from {_RANGE_ITEMS[0]} to {_RANGE_ITEMS[-1]}.")
    return list(range(start, start + count))


@function("rand")
def rand(scope: Scope, minimum: int, maximum: int) -> int:
    """A random integer from `minimum` up to, but not including, `maximum`."""
    if minimum > maximum:
        raise ExpressionError(f"the minimum, {minimum}, is above the maximum, {maximum}.")
    drawn: int = scope.draw(
        f"rand {minimum} {maximum}", lambda: scope.chance().randint(minimum, max(minimum, maximum - 1))
    )
    return drawn

"""Removing floating-point error (residue) from numbers that should be round."""

from __future__ import annotations

import math
from typing import Final

_RELATIVE: Final = 1e-12
_MOST_FOR_WHOLE: Final = 1e-5
_MOST_FOR_DECIMAL: Final = 1e-9


def slack(scale: float) -> float:
    """The floating-point error to tolerate in a result, for numbers of this size."""
    return scale * _RELATIVE if scale < _MOST_FOR_WHOLE / _RELATIVE else _MOST_FOR_WHOLE


def tidy(number: float, scale: float = 0.0) -> float:
    """Snap to a whole number or short decimal if only float error differs. 1/3 is left as it is.

    Args:
        number: A result.
        scale: The size of the numbers that it came from, if they are larger, as in a difference.
    """
    if not number % 1.0 or not (size := abs(number)) < 1e15:
        return number
    if (scaled := number * 1e6).is_integer() and size < 1e6:
        return scaled / 1e6
    allowed = slack(size if size > scale else scale)  # noqa: FURB136
    if not allowed < number % 1 < 1 - allowed and abs(number - round(number)) <= allowed:
        return float(round(number))
    error = abs(number - (short := round(scaled) / 1e6))
    return short if error <= allowed and error <= _MOST_FOR_DECIMAL else number


def toward_zero(number: float) -> float:
    if not number % 1.0:
        return number + 0.0  # Never -0.0.
    return float(math.trunc(tidy(number))) if math.isfinite(number) else number

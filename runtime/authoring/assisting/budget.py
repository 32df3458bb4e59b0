"""The limits within which an expression is evaluated for someone who is typing it."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from runtime.authoring.assisting.recordings import WithheldError
from runtime.expressions import FUNCTIONS
from runtime.expressions.limits import MIB, current_evaluation

SECONDS = 0.5
BUILT = 16 * MIB
_XPATH = FUNCTIONS["xpath"]
_FLAT_PREDICATE = re.compile(r"\[[^\[\]/]*\]")


class _Stopped(BaseException):
    """No function's own handling of errors may catch it."""


@contextmanager
def limited() -> Iterator[None]:
    """Ends the block with WithheldError once it has used too much time, or built too much."""
    earliest, deadline = time.monotonic() + SECONDS, time.thread_time() + SECONDS

    # A thread cannot be stopped from outside, and a check in the evaluator itself would slow every run.
    def check(frame: FrameType, event: str, argument: object) -> None:
        if not frame.f_globals.get("__name__", "").startswith("runtime.expressions"):
            return
        if time.monotonic() > earliest and time.thread_time() > deadline:
            raise _Stopped(f"It takes longer than a preview's limit of {SECONDS} seconds.")
        if current_evaluation.built > BUILT:
            raise _Stopped(f"It builds more than a preview's limit of {BUILT // MIB} MiB.")
        if frame.f_code is _XPATH.run.__code__ and _is_unbounded(frame.f_locals[_XPATH.parameters[-1].name]):
            raise _Stopped("A preview runs no XPath with an axis, or with a path in a predicate.")

    current_evaluation.built = 0
    former = sys.gettrace()
    sys.settrace(check)
    try:
        yield
    except _Stopped as stop:
        raise WithheldError("unknown", str(stop)) from None
    finally:
        sys.settrace(former)


def _is_unbounded(xpath: str) -> bool:
    """An XPath runs in one call into C, which cannot be interrupted, and each of these multiplies its cost."""
    return "::" in xpath or "[" in _FLAT_PREDICATE.sub("", xpath)

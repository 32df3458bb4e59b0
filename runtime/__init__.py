"""Runs Azure Data Factory pipelines, as a plain library."""

from typing import TYPE_CHECKING, Any

from runtime.expressions import ExpressionError, evaluate

if TYPE_CHECKING:
    from runtime.factory import Factory
    from runtime.launch import StartError

__all__ = ["ExpressionError", "Factory", "StartError", "evaluate"]


def __getattr__(name: str) -> Any:
    """The engine loads on first use, so that evaluating an expression does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'runtime' has no attribute {name!r}")
    from runtime import factory

    return getattr(factory, name)

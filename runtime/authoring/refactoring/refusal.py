"""How a refactoring says no."""

from collections.abc import Iterable

from runtime.authoring.checks.flow import named
from runtime.documents.pipelines import Node
from runtime.documents.text import DocumentError


class RefusalError(DocumentError):
    """The result would run differently, or ADF would not take it. The message gives the way out."""


def listed(nodes: Iterable[Node]) -> str:
    return named(list(nodes), "and")

"""How a refactoring says no."""

from collections.abc import Iterable

from runtime.documents.pipelines import Node
from runtime.documents.text import DocumentError


class RefusalError(DocumentError):
    """The result would run differently, or ADF would not take it. The message gives the way out."""


def listed(nodes: Iterable[Node]) -> str:
    *others, last = (f'"{node.name}"' for node in nodes)
    return f"{', '.join(others)} and {last}" if others else last

"""What an activity does to its pipeline's loops and variables."""

from runtime.activities import REGISTRY
from runtime.activities.variables import AppendVariable, SetVariable
from runtime.documents.lenient import text_at
from runtime.documents.pipelines import Node

VARIABLE_FIELD = ("typeProperties", "variableName")


def repeats(node: Node) -> str | None:
    declaration = REGISTRY.get(node.type)
    return declaration.repeats if declaration else None


def is_parallel(loop: Node) -> bool:
    one_at_a_time = (
        loop.is_on("typeProperties", "isSequential") or str(loop.properties.get("batchCount")) == "1"
    )
    return repeats(loop) == "per item" and not one_at_a_time


def appends(node: Node) -> bool:
    return REGISTRY.get(node.type) is AppendVariable


def sets_return_value(node: Node) -> bool:
    return REGISTRY.get(node.type) is SetVariable and node.is_on("typeProperties", "setSystemVariable")


def variable_written_by(node: Node) -> str:
    """In lower case, or empty."""
    writes = REGISTRY.get(node.type) in (SetVariable, AppendVariable) and not sets_return_value(node)
    return text_at(node.definition, *VARIABLE_FIELD).lower() if writes else ""

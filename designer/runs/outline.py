"""Where the loops are in the pipeline that a run ran."""

from collections import Counter

from runtime.activities import REGISTRY
from runtime.documents.pipelines import Node, top_level, walk
from runtime.documents.resources import Resource
from runtime.engine.records import Run
from runtime.expressions import JsonObject


class Outline:
    def __init__(self, document: JsonObject, run: Run | None = None) -> None:
        nodes = list(walk(top_level(Resource("pipeline", "", b"", document))))
        if run and run["part"] == "alone":
            # It ran outside of the loops that are drawn around it.
            alone = [
                Node(node.definition, node.path, None) for node in nodes if node.name == run["partActivity"]
            ]
            nodes = list(walk(alone))
        self.loops_around = {
            node.name: [each.name for each in node.containers() if _is_loop(each)][::-1] for node in nodes
        }
        """For every activity, containers before their contents. The outermost loop is first."""
        self.body_of = {
            node.name: node.parent.name for node in nodes if node.parent and _is_loop(node.parent)
        }
        """The loop that an activity is directly inside."""
        self.body_sizes = Counter(self.body_of.values())


def _is_loop(node: Node) -> bool:
    declaration = REGISTRY.get(node.type)
    return bool(declaration and declaration.repeats)

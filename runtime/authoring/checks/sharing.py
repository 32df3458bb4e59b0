"""Variables that the items of a parallel loop share."""

from collections import defaultdict

from runtime.activities.loops import ForEach
from runtime.activities.variables import AppendVariable, SetVariable
from runtime.authoring.checks.reads import Use
from runtime.authoring.checks.report import Report
from runtime.documents.lenient import text_at
from runtime.documents.pipelines import Node
from runtime.expressions import find_expressions, text_of

_SET, _APPEND = SetVariable.__name__.lower(), AppendVariable.__name__.lower()


def variable_written_by(node: Node) -> str | None:
    """In lower case."""
    is_writer = node.type.lower() in (_SET, _APPEND) and not node.switched_off
    return text_at(node.properties, "variableName").lower() or None if is_writer else None


def check_shared_variables(report: Report, active: list[Node], uses: list[Use]) -> None:
    writers: dict[tuple[Node, str], list[Node]] = defaultdict(list)
    for node in active:
        if (variable := variable_written_by(node)) and (loop := _parallel_loop_around(node)):
            writers[loop, variable].append(node)
    if not writers:
        return
    readers = {
        (_parallel_loop_around(use.node), use.read.name.lower()): use.node
        for use in reversed(uses)
        if use.node and use.read.kind == "variable" and use.read.name
    }
    for (loop, variable), nodes in writers.items():
        setters = [node for node in nodes if node.type.lower() == _SET]
        if reader := readers.get((loop, variable)):
            effect = f'so "{reader.name}" may read what another item wrote'
            mend = "or move its activities into a child pipeline, which has variables of its own"
        elif setters and not _set_one_constant(nodes):
            effect = "so it keeps the value of whichever item sets it last"
            mend = "or collect the values with Append variable"
        else:
            continue
        for node in setters or nodes:
            name = text_at(node.properties, "variableName")
            shared = f'The items of "{loop.name}" run at once and share "{name}"'
            message = f"{shared}, {effect}. Make the loop sequential, {mend}."
            report.advise("shared-variable", (*node.path, "typeProperties", "variableName"), message)


def _parallel_loop_around(node: Node) -> Node | None:
    """The outermost, since its items share all that an inner one's do."""
    loops = [
        each
        for each in node.containers()
        if each.type.lower() == ForEach.__name__.lower()
        and str(each.properties.get("isSequential")).lower() != "true"
        and str(each.properties.get("batchCount")) != "1"
    ]
    return loops[-1] if loops else None


def _set_one_constant(writers: list[Node]) -> bool:
    """Such as a flag that any item may raise, for which the order does not matter."""
    values = [node.properties.get("value") for node in writers]
    texts = [text for value in values for _, text in find_expressions(value)]
    return (
        all(node.type.lower() == _SET for node in writers)
        and len(set(map(text_of, values))) == 1
        and all(text.lower() in ("@true", "@false", "@bool(1)", "@bool(0)") for text in texts)
    )

"""Variables that the items of a parallel loop share."""

from collections import defaultdict

from runtime.authoring.checks.reads import Use
from runtime.authoring.checks.report import Report
from runtime.authoring.roles import (
    VARIABLE_FIELD,
    appends,
    is_parallel,
    sets_return_value,
    variable_written_by,
)
from runtime.documents.lenient import text_at
from runtime.documents.pipelines import Node
from runtime.expressions import find_expressions, text_of


def check_shared_variables(report: Report, active: list[Node], uses: list[Use]) -> None:
    writers: dict[tuple[Node, str], list[Node]] = defaultdict(list)
    for node in active:
        # The return value is shared as a variable is.
        variable = "return value" if sets_return_value(node) else variable_written_by(node)
        if variable and (loop := _parallel_loop_around(node)):
            writers[loop, variable].append(node)
    if not writers:
        return
    readers = {
        (_parallel_loop_around(use.node), use.read.name.lower()): use.node
        for use in reversed(uses)
        if use.node and use.read.kind == "variable" and use.read.name
    }
    for (loop, variable), nodes in writers.items():
        setters = [node for node in nodes if not appends(node)]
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
            report.advise("shared-variable", (*node.path, *VARIABLE_FIELD), message)


def _parallel_loop_around(node: Node) -> Node | None:
    """The outermost, since its items share all that an inner one's do."""
    loops = list(filter(is_parallel, node.containers()))
    return loops[-1] if loops else None


def _set_one_constant(writers: list[Node]) -> bool:
    """Such as a flag that any item may raise, for which the order does not matter."""
    values = [node.properties.get("value") for node in writers]
    texts = [text for value in values for _, text in find_expressions(value)]
    return (
        not any(map(appends, writers))
        and len(set(map(text_of, values))) == 1
        and all(text.lower() in ("@true", "@false", "@bool(1)", "@bool(0)") for text in texts)
    )

"""Where the pins and breakpoints of activities go when pipelines are edited."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from typing_extensions import TypedDict

from runtime.authoring.comparing import successors_of
from runtime.documents.changes import Write
from runtime.documents.pipelines import Node, top_level, walk
from runtime.documents.resources import Resource, etag_of
from runtime.documents.text import DocumentError


class Anchor(TypedDict):
    """What a pin or a breakpoint is attached to."""

    pipeline: str
    activity: str
    shelf: str
    """Empty, unless the activity was removed. Then it tells that one from any other of its name."""


class Relocation(TypedDict):
    """What is at the source, if anything is, replaces what is at the target."""

    source: Anchor
    target: Anchor


def relocations(writes: Sequence[Write], *, brings_back: bool) -> list[Relocation]:
    """To be made in order. Only an edit that `brings_back`, as undo does, takes anything off a shelf."""
    changed = [write for write in writes if write.kind == "pipeline"]
    first = {write.name.lower(): write for write in reversed(changed)}
    last = {write.name.lower(): write for write in changed}
    old: dict[Node, str] = {}
    new: dict[Node, str] = {}
    successors: dict[Node, Node] = {}
    for key, write in last.items():
        before, after = _nodes(first[key], first[key].before), _nodes(write, write.after)
        successors |= successors_of(list(before), list(after))
        old |= before
        new |= after
    # What is left over may be in another pipeline now, by a rename or an extraction.
    taken = set(successors.values())
    successors |= successors_of(
        [node for node in old if node not in successors], [node for node in new if node not in taken]
    )
    predecessors = {successor: node for node, successor in successors.items()}
    staying = {
        (pipeline.lower(), node.name.lower()) for node, pipeline in new.items() if node in predecessors
    }

    def steps() -> Iterator[tuple[Anchor, Anchor]]:
        for node, pipeline in old.items():
            if node not in successors and (pipeline.lower(), node.name.lower()) not in staying:
                yield _anchor(pipeline, node), _shelf(pipeline, node)
        for node, pipeline in new.items():
            earlier, here = predecessors.get(node), _anchor(pipeline, node)
            origin = _anchor(old[earlier], earlier) if earlier else _shelf(pipeline, node)
            if key_of(origin) == key_of(here) or (not earlier and key_of(here) in staying):
                continue
            # Another program may have removed an earlier holder of the name.
            yield here, here | {"shelf": "unknown"}
            if earlier or brings_back:
                yield origin, here

    return [{"source": source, "target": target} for source, target in steps()]


def key_of(anchor: Anchor) -> tuple[str, str]:
    """No activity that runs has a line break in its name."""
    return anchor["pipeline"].lower(), "\n".join(filter(None, (anchor["activity"].lower(), anchor["shelf"])))


def _nodes(write: Write, content: bytes | None) -> dict[Node, str]:
    with suppress(DocumentError):
        if content:
            return dict.fromkeys(walk(top_level(Resource.parse(write.kind, write.file, content))), write.name)
    return {}


def _anchor(pipeline: str, node: Node) -> Anchor:
    return {"pipeline": pipeline, "activity": node.name, "shelf": ""}


def _shelf(pipeline: str, node: Node) -> Anchor:
    return _anchor(pipeline, node) | {"shelf": etag_of(repr(node.definition).encode())}

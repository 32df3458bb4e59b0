"""The places in a document that hold something secret, by its own account."""

from collections.abc import Iterable, Iterator

from runtime.documents.folder import Reading
from runtime.documents.lenient import object_at
from runtime.documents.parameters import is_secure
from runtime.documents.pipelines import Node
from runtime.documents.references import Reference
from runtime.documents.snapshot import Snapshot
from runtime.expressions import Json, JsonPath, is_dynamic

_CREDENTIAL_KEYS = ("password", "pfx", "authorization")


def has_policy(node: Node, switch: str) -> bool:
    return node.is_on("policy", switch)


def secure_strings(value: Json, path: JsonPath = ()) -> Iterator[JsonPath]:
    """SecureStrings, and credentials that should have been."""
    if is_secure(value) and "value" in value:
        yield (*path, "value")
    elif path and str(path[-1]).lower() in _CREDENTIAL_KEYS and (isinstance(value, str) or is_dynamic(value)):
        yield path
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from secure_strings(child, (*path, key))


def secure_arguments(
    value: Json, references: Iterable[Reference], snapshot: Snapshot | Reading
) -> Iterator[JsonPath]:
    """What a value passes, through its references, for parameters that are declared as SecureString."""
    for reference in references:
        target = snapshot.get(reference.kind, reference.name)
        declared = object_at(target.properties, "parameters") if target else {}
        if secure := {name.lower() for name, declaration in declared.items() if is_secure(declaration)}:
            place = reference.arguments_path
            yield from ((*place, name) for name in object_at(value, *place) if name.lower() in secure)

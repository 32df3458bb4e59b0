"""Where a resource holds secrets, which a template must take as parameters."""

from collections.abc import Iterator

from runtime.authoring.catalog import describe_resource
from runtime.authoring.checks.connections import declaration_of
from runtime.authoring.concealing import reads_parameters
from runtime.authoring.credentials import holds_credential, in_clear, may_name_credential
from runtime.documents.lenient import at, object_at, text_at
from runtime.documents.parameters import is_secure
from runtime.documents.resources import Resource
from runtime.documents.secure import secure_arguments, secure_strings
from runtime.documents.snapshot import Snapshot
from runtime.expressions import JsonPath


def secret_places(resource: Resource, snapshot: Snapshot) -> dict[JsonPath, bool]:
    """The path of each such text, and whether it may be shown: a mask, or a connection string with no credential."""
    document = resource.document
    places = {}
    for path in (_text_path(resource, each) for each in _marked(resource, snapshot)):
        text = text_at(document, *path)
        if "connectionString" in path and "=" in text:
            places[path] = not holds_credential(text)
        elif text and not reads_parameters(text):
            places[path] = not text.strip("*")
    found = (_text_path(resource, each) for each in in_clear(resource.properties, ("properties",)))
    return places | {path: False for path in found if text_at(document, *path)}


def _marked(resource: Resource, snapshot: Snapshot) -> Iterator[JsonPath]:
    yield from secure_strings(resource.document)
    yield from secure_arguments(resource.document, resource.references, snapshot)
    for name, declared in object_at(resource.properties, "parameters").items():
        if is_secure(declared):
            yield "properties", "parameters", name, "defaultValue"
    if resource.kind == "linkedService":
        for key in object_at(resource.properties, "typeProperties"):
            if key == "connectionString" or (may_name_credential(key) and key != "encryptedCredential"):
                yield "properties", "typeProperties", key
        if declaration := declaration_of(resource):
            fields = describe_resource(declaration).fields
            yield from (tuple(field.path) for field in fields if field.widget == "secret")


def _text_path(resource: Resource, path: JsonPath) -> JsonPath:
    return (*path, "value") if isinstance(at(resource.document, *path), dict) else path

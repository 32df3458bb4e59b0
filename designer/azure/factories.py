"""The factory itself, and its global parameters."""

from rest_framework.exceptions import NotFound, ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from designer.accounts import audit
from designer.azure import documents
from designer.azure.resources import envelope, shown, with_kept_secrets
from designer.azure.views import AzureView
from designer.factory import current_factory
from runtime.authoring.arm.resource_types import FACTORY
from runtime.documents.lenient import object_at, replaced
from runtime.expressions import JsonObject

_GLOBALS = ("properties", "globalParameters")
_MALFORMED = "Global parameters must map each name to a type and a value."


class ResourceGroup(AzureView):
    def get(self, request: Request, name: str) -> Response:
        """Scripts begin by creating the factory's group, so any exists."""
        if request.method == "HEAD":
            return Response(status=204)
        properties = {"provisioningState": "Succeeded"}
        return Response({"id": request.path, "name": name, "location": "local", "properties": properties})

    put = get


class Factories(AzureView):
    def get(self, request: Request) -> Response:
        name = documents.published().snapshot_for("").name
        return Response({"value": [_factory(request, name, f"{request.path.rstrip('/')}/{name}")]})


class OneFactory(AzureView):
    def get(self, request: Request, name: str) -> Response:
        return Response(_factory(request, name, request.path))

    def put(self, request: Request, name: str) -> Response:
        """Scripts begin by creating the factory, which is here already."""
        if sent := object_at(request.data, *_GLOBALS):
            _set_globals(request, sent)
        return self.get(request, name)

    patch = put

    def delete(self, request: Request, name: str) -> Response:
        raise ParseError("The factory is a folder, which Pipeyard does not delete.")


class GlobalParameterSets(AzureView):
    def get(self, request: Request) -> Response:
        found = _globals(request)
        return Response({"value": [found] if found else []})


class GlobalParameters(AzureView):
    def get(self, request: Request) -> Response:
        if found := _globals(request):
            return Response(found)
        raise NotFound("No global parameter has been published.")

    def put(self, request: Request) -> Response:
        if not (sent := object_at(request.data, "properties")):
            raise ParseError(_MALFORMED)
        _set_globals(request, sent)
        return self.get(request)

    def delete(self, request: Request) -> Response:
        if not _globals(request):
            return Response(status=204)
        _set_globals(request, {})
        return Response()


def _factory(request: Request, name: str, id: str) -> JsonObject:
    properties = {"provisioningState": "Succeeded", "version": FACTORY.api_version}
    declared = {"globalParameters": object_at(_globals(request), "properties")}
    return {
        "id": id,
        "name": name,
        "type": FACTORY.type,
        "location": "local",
        "tags": {},
        "properties": properties | declared,
    }


def _globals(request: Request) -> JsonObject | None:
    snapshot = documents.published().snapshot_for("")
    for resource in snapshot.of_kind("factory"):
        if declared := object_at(shown(request, resource, snapshot), *_GLOBALS):
            return envelope(request, "globalParameters", "default", declared, resource.etag)
    return None


def _set_globals(request: Request, declared: JsonObject) -> None:
    audit.about(request, "global parameters")
    if not all(isinstance(each, dict) and "value" in each for each in declared.values()):
        raise ParseError(_MALFORMED)
    snapshot = documents.published().snapshot_for("")
    current = next(iter(snapshot.of_kind("factory")), None)
    name = current.name if current else current_factory().folder.snapshot_for("").name
    document = replaced(current.document if current else {"name": name}, _GLOBALS, declared)
    documents.write(request, "factory", name, with_kept_secrets(document, current, snapshot))

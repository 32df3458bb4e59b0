"""The linked services that a template uses and does not define, and what a gallery's manifest says of them."""

from collections.abc import Callable

from runtime.authoring.arm.inputs import Inputs
from runtime.data.opening import service_types
from runtime.documents.lenient import at, list_at, object_at, text_at
from runtime.documents.references import Reference
from runtime.documents.text import DocumentError
from runtime.expressions import Json, JsonObject

_PREFERRED = ("AzureBlobStorage", "AzureSqlDatabase", "AzureBlobFS")
_OF_ANY_KIND = "CustomDataSource"
# By the type of what uses it, where taking off Location or Table does not give it.
_SERVICE_BY_USER = {
    "AzureSqlTable": "AzureSqlDatabase",
    "SqlServerStoredProcedure": "AzureSqlDatabase",
    "Script": "AzureSqlDatabase",
    "AzureBlob": "AzureBlobStorage",
    "RestResource": "RestService",
    "AzureFunctionActivity": "AzureFunction",
    "DatabricksNotebook": "AzureDatabricks",
}


class Gallery:
    """A manifest fills in a template's parameters by the type that is chosen for each connection."""

    def __init__(self, manifest: JsonObject, inputs: Inputs, type_in_factory: Callable[[str], str]) -> None:
        self._connections = object_at(manifest, "requires", "linkedservices")
        self._inputs = inputs
        self._type_in_factory = type_in_factory
        self.types: dict[str, str] = {}
        """By the linked service's lower-case name."""

    def values(self, template: JsonObject, given: JsonObject) -> JsonObject:
        """By lower-case name. One that only other types need is null, which leaves its property out."""
        declared = {name.lower(): each for name, each in object_at(template, "parameters").items()}
        others: JsonObject = {}
        chosen: JsonObject = {}
        for parameter, connection in self._connections.items():
            default = given.get(parameter.lower()) or at(declared.get(parameter.lower()), "defaultValue")
            service = str(self._inputs.answer(parameter) or default or parameter)
            kind = self.types[service.lower()] = self._type(parameter, service, connection)
            for group in list_at(connection, "parameterSets"):
                for name, value in object_at(group, "parameters").items():
                    if kind in list_at(group, "types"):
                        chosen[name.lower()] = _unwrapped(value, declared.get(name.lower()))
                    others[name.lower()] = None
        return others | chosen

    def _type(self, parameter: str, service: str, connection: Json) -> str:
        supported = {str(each).lower(): str(each) for each in list_at(connection, "supportTypes")}
        if existing := self._type_in_factory(service):
            if list_at(connection, "parameterSets") and existing.lower() not in supported:
                raise DocumentError(
                    f'"{service}" is of type {existing}, but "{parameter}" must be one of: '
                    f"{', '.join(supported.values())}."
                )
            return supported.get(existing.lower(), existing)
        ranked = [
            each for each in (*map(str.lower, _PREFERRED), *service_types(), *supported) if each in supported
        ]
        if len(supported) < 2:
            return next(iter(supported.values()), _OF_ANY_KIND)
        declaration = {"allowedValues": list(supported.values()), "metadata": f"The type of {parameter}."}
        with self._inputs.watching() as read:
            kind = self._inputs.take(f"{parameter}.type", declaration, supported[ranked[0]])
        self._inputs.ask(read.pop())
        return supported[kind.lower()]


def likely_type(document: JsonObject, reference: Reference) -> str:
    """Of the linked service that a dataset or an activity refers to."""
    user = at(document, *reference.place[:-1])
    kind = text_at(user, "typeProperties", "location", "type") or text_at(user, "type")
    stem = kind.removesuffix("Location").removesuffix("Table")
    if kind == "AzureKeyVaultSecret":
        return "AzureKeyVault"
    return _SERVICE_BY_USER.get(kind) or (stem if stem.lower() in service_types() else _OF_ANY_KIND)


def _unwrapped(value: Json, declaration: Json) -> Json:
    """Manifests write some texts as lists of one."""
    is_wrapped = (
        isinstance(value, list) and len(value) == 1 and text_at(declaration, "type").lower() != "array"
    )
    return value[0] if is_wrapped else value

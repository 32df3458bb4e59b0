"""ARM's functions that only Azure can answer. Each use becomes a value that the user may give."""

from itertools import chain

from runtime.authoring.arm.inputs import Inputs
from runtime.documents.lenient import format_path
from runtime.expressions import Json, text_of

IDENTIFIERS = ("resourceid", "subscriptionresourceid", "tenantresourceid", "extensionresourceid")
_ONLY_IN_AZURE = {
    name.lower(): name
    for name in (
        *("resourceGroup", "subscription", "tenant", "managementGroup", "deployment", "deployer", "environment"),
        *("reference", "references", "providers", "pickZones", "uniqueString"),
    )
}
_DESCRIPTION = {"description": "Only Azure knows this value."}


def is_only_in_azure(function: str) -> bool:
    return function.lower() in _ONLY_IN_AZURE or (function.lower().startswith("list") and "." not in function)


def ask(inputs: Inputs, function: str, arguments: list[Json], steps: list[Json]) -> Json:
    """The value is named by the call and what is read from it, as in `listKeys(store).keys[0].value`."""
    name = _ONLY_IN_AZURE.get(function.lower(), function)
    if steps == ["id"] and name in ("resourceGroup", "subscription"):
        return _scope_id(inputs, [], depth=1 + (name == "resourceGroup"))
    subjects = arguments if name == "uniqueString" else arguments[:1]
    subject = ",".join(text_of(each).rpartition("/")[2] for each in subjects).replace("=", "")
    declaration = {"type": "string" if name in _ONLY_IN_AZURE.values() else "secureString"}
    key = format_path((f"{name}({subject})", *steps))
    return inputs.take(key, declaration | {"metadata": _DESCRIPTION}, stand_in=name)


def resource_id(inputs: Inputs, function: str, arguments: list[str]) -> str:
    """The arguments are any scope, then the type, then a name for each of the type's levels."""
    is_extension = function == "extensionresourceid"
    start = 1 if is_extension else [("/" in each) for each in arguments].index(True)
    scope, (kind, *names) = arguments[:start], arguments[start:]
    provider, *levels = kind.strip("/").split("/")
    path = chain.from_iterable(zip(levels, "/".join(names).split("/"), strict=True))
    depth = {"resourceid": 2, "subscriptionresourceid": 1}.get(function, 0)
    return "/".join([scope[0] if is_extension else _scope_id(inputs, scope, depth), "providers", provider, *path])


def _scope_id(inputs: Inputs, given: list[str], depth: int) -> str:
    """`given` has the last levels, if any."""
    levels = [("subscriptions", "subscription", "subscriptionId"), ("resourceGroups", "resourceGroup", "name")]
    asked = [ask(inputs, function, [], [key]) for _, function, key in levels[: depth - len(given)]]
    return "".join(f"/{level[0]}/{value}" for level, value in zip(levels[:depth], asked + given, strict=True))

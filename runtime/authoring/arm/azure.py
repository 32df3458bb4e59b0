"""ARM's functions that only Azure can answer. Each use becomes a value that the user may give."""

from itertools import chain

from runtime.authoring.arm.inputs import Inputs
from runtime.authoring.arm.syntax import Call, source_of
from runtime.expressions import Json

IDENTIFIERS = ("resourceid", "subscriptionresourceid", "tenantresourceid", "extensionresourceid")
_ONLY_IN_AZURE = {
    name.lower(): name
    for name in (
        *(
            "resourceGroup",
            "subscription",
            "tenant",
            "managementGroup",
            "deployment",
            "deployer",
            "environment",
        ),
        *("reference", "references", "providers", "pickZones", "uniqueString"),
    )
}
_DESCRIPTION = {"description": "Only Azure knows this value."}


def is_only_in_azure(function: str) -> bool:
    return function.lower() in _ONLY_IN_AZURE or (function.lower().startswith("list") and "." not in function)


def ask(inputs: Inputs, call: Call, occasion: str = "") -> Json:
    """The value is named by the call itself. `occasion` tells apart the uses whose arguments may differ."""
    name = _ONLY_IN_AZURE.get(call.name.lower(), call.name)
    if call.steps == ("id",) and name in ("resourceGroup", "subscription"):
        return _scope_id(inputs, [], depth=1 + (name == "resourceGroup"))
    # Later arguments are API versions and options.
    arguments = call.arguments if name == "uniqueString" else call.arguments[:1]
    key = source_of(Call(name, arguments, call.steps)).replace("=", "") + (occasion if arguments else "")
    declaration = {"type": "string" if name in _ONLY_IN_AZURE.values() else "secureString"}
    return inputs.take(key, declaration | {"metadata": _DESCRIPTION}, stand_in=name)


def resource_id(inputs: Inputs, function: str, arguments: list[str]) -> str:
    """The arguments are any scope, then the type, then a name for each of the type's levels."""
    is_extension = function == "extensionresourceid"
    start = 1 if is_extension else [("/" in each) for each in arguments].index(True)
    scope, (kind, *names) = arguments[:start], arguments[start:]
    provider, *levels = kind.strip("/").split("/")
    path = chain.from_iterable(zip(levels, "/".join(names).split("/"), strict=True))
    depth = {"resourceid": 2, "subscriptionresourceid": 1}.get(function, 0)
    return "/".join(
        [scope[0] if is_extension else _scope_id(inputs, scope, depth), "providers", provider, *path]
    )


def _scope_id(inputs: Inputs, given: list[str], depth: int) -> str:
    """`given` has the last levels, if any."""
    levels = [
        ("subscriptions", "subscription", "subscriptionId"),
        ("resourceGroups", "resourceGroup", "name"),
    ]
    asked = [ask(inputs, Call(function, (), (key,))) for _, function, key in levels[: depth - len(given)]]
    return "".join(f"/{level[0]}/{value}" for level, value in zip(levels[:depth], asked + given, strict=True))

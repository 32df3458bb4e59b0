"""What ARM calls each kind of resource."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from runtime.documents.resources import KINDS, Resource

DEPLOYMENT = "Microsoft.Resources/deployments"
GLOBAL_PARAMETERS = "globalparameters"
_ENDPOINT = "managedPrivateEndpoint"
_ENDPOINTS = f"managedVirtualNetworks/{_ENDPOINT}s"


@dataclass(frozen=True)
class Service:
    type: str
    api_version: str
    noun: str


FACTORY = Service("Microsoft.DataFactory/factories", "2018-06-01", "factory")
WORKSPACE = Service("Microsoft.Synapse/workspaces", "2019-06-01-preview", "workspace")

_KIND_BY_ENDING = {f"{kind.lower()}s": kind for kind in KINDS} | {
    "": "factory",
    GLOBAL_PARAMETERS: "factory",
    _ENDPOINTS.lower(): "managedVirtualNetwork",
}


def kind_of(arm_type: str) -> str | None:
    """Fabric's templates have the ending alone."""
    ending = arm_type.lower().removeprefix(FACTORY.type.lower()).removeprefix(f"{WORKSPACE.type.lower()}/")
    return _KIND_BY_ENDING.get(ending.removeprefix("/"))


def name_and_folder(arm_type: str, arm_name: str) -> tuple[str, str]:
    """`arm_type` is in lower case. The name starts with the factory's, unless the entry is nested in it."""
    *parents, name = arm_name.split("/")
    if parents and arm_type.endswith(GLOBAL_PARAMETERS):
        return parents[0], ""
    if arm_type.endswith(_ENDPOINTS.lower()):
        return name, f"{parents[-1] if parents else 'default'}/{_ENDPOINT}/"
    return name, ""


def ending_and_names(resource: Resource) -> tuple[str, list[str]]:
    """What follows the service's type, and what follows the factory's name."""
    folder = PurePosixPath(resource.file).parent
    if resource.kind == "factory":
        return GLOBAL_PARAMETERS, ["default"]
    if resource.kind == "managedVirtualNetwork" and folder.name.lower() == _ENDPOINT.lower():
        return _ENDPOINTS, [folder.parent.name, resource.name]
    return f"{resource.kind}s", [resource.name]

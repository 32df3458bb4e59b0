"""Keeping a typed credential out of the factory's files."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from runtime.access.secret_store import SecretStore
from runtime.authoring.catalog import describe_resource, family_of
from runtime.authoring.credentials import holds_credential
from runtime.data.opening import service_types, stand_in_definition
from runtime.documents.lenient import at, object_at, replaced, text_at
from runtime.documents.names import unused
from runtime.documents.resources import Resource
from runtime.documents.text import DocumentError
from runtime.expressions import ExpressionError, Json, JsonObject, Template, is_dynamic

_NEW_VAULT = {
    "type": "AzureKeyVault",
    "description": "Pipeyard answers for this vault from its secret store. Set baseUrl before you deploy.",
    "typeProperties": {"baseUrl": "https://your-vault.vault.azure.net/"},
}


def choose_vault(services: list[Resource]) -> tuple[str, JsonObject | None]:
    """The name of a Key Vault for references to stored secrets, and its document if it must be created."""
    for service in services:
        is_vault = text_at(service.properties, "type").lower() == "azurekeyvault"
        if is_vault and not object_at(service.properties, "parameters"):
            return service.name, None
    name = unused("KeyVault", (service.name for service in services))
    return name, {"name": name, "properties": _NEW_VAULT}


def vault_reference(vault: str, secret: str) -> JsonObject:
    store = {"referenceName": vault, "type": "LinkedServiceReference"}
    return {"type": "AzureKeyVaultSecret", "store": store, "secretName": secret}


def secret_name(wanted: str, taken: Iterable[str]) -> str:
    return unused(re.sub(r"[^A-Za-z0-9]+", "-", wanted).strip("-")[-100:] or "secret", taken, "-")


@dataclass(frozen=True)
class Concealer:
    store: SecretStore
    refer: Callable[[str], JsonObject]
    """Gives the reference to a stored secret."""
    may_replace: bool = True

    def field(self, owner: str, path: list[str], text: str, current: Json = None) -> Json:
        """What a credential's field may hold for the text. A secret that it names already gets the new value."""
        is_composite = path[-1:] == ["connectionString"]
        if reads_parameters(text):
            if holds_credential(text):
                raise DocumentError(
                    "This holds both an expression and a credential, so it can go neither in the file nor in "
                    "the secret store. Put the credential in a field of its own, or in a parameter."
                )
            return {"value": text, "type": "Expression"}
        if not text or (is_composite and "=" in text and not holds_credential(text)):
            return text or None
        name = text_at(current, "secretName")
        if (
            name
            and not is_dynamic(name)
            and (self.may_replace or name.lower() not in map(str.lower, self.store.names()))
        ):
            self.store.set(name, text)
            return current
        # A name in use may be another resource's, as after a rename.
        name = secret_name("-".join([owner, *path[-1:]]), self.store.names())
        self.store.set(name, text)
        return self.refer(name)

    def stand_in(self, service: Resource, text: str) -> Json:
        if not holds_credential(text):
            return text.strip() or None
        # A type that is not known here can only be stood in for by a database's URL.
        definition = stand_in_definition(text.strip(), service.properties, family_of(service) or "database")
        declaration = service_types().get(text_at(definition, "type").lower())
        fields = describe_resource(declaration).fields if declaration else []
        secret = [tuple(field.path[1:]) for field in fields if field.widget == "secret"]
        others = [
            value
            for key, value in object_at(definition, "typeProperties").items()
            if ("typeProperties", key) not in secret
        ]
        if not secret or holds_credential(" ".join(map(str, others))):
            raise DocumentError(
                "This holds a credential, which would be saved in plain text. Leave it out, or write the "
                "stand-in as a linked service whose credential refers to a secret."
            )
        for path in secret:
            if typed := text_at(definition, *path) or text_at(at(definition, *path), "value"):
                definition = replaced(
                    definition, path, self.field(f"{service.name}-stand-in", list(path), typed)
                )
        return definition


def reads_parameters(text: str) -> bool:
    """A password may start with @ too, but it hardly parses, and it reads nothing."""
    try:
        return any(expression.reads for expression in Template(text).expressions)
    except ExpressionError:
        return False

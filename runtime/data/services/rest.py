"""A REST API."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from runtime.access.binding import Binding
from runtime.access.vault import Secret, Text, only_azure_can_open
from runtime.data.rest.service import UrlService
from runtime.documents.declarations import AnyCase, Form
from runtime.expressions import JsonObject

if TYPE_CHECKING:
    from runtime.access.sign_in import Headers, SignIn

Scheme = Literal[
    "Anonymous", "Basic", "OAuth2ClientCredential", "AadServicePrincipal", "ManagedServiceIdentity"
]


class RestService(UrlService):
    """An HTTP API that speaks JSON."""

    label = "REST"

    authentication_type: Annotated[Scheme, AnyCase, Form(initial="Anonymous")] = Field(
        default="Anonymous", title="Authentication"
    )
    auth_headers: Annotated[JsonObject, Form("secrets")] = Field(
        default={}, title="Authentication headers", description="Such as an API key."
    )
    user_name: Text = Field(default="", title="User name", description="For Basic.")
    password: Secret = Field(default="", title="Password", description="For Basic.")
    token_endpoint: Text = Field(default="", title="Token endpoint", description="For OAuth2.")
    client_id: Text = Field(default="", title="Client ID", description="For OAuth2.")
    client_secret: Secret = Field(default="", title="Client secret", description="For OAuth2.")
    scope: str = Field(default="", title="Scope", description="For OAuth2.")
    resource: str = Field(default="", title="Resource", description="For OAuth2.")
    service_principal_id: Text = Field(default="", title="Service principal ID")
    service_principal_key: Secret = Field(default="", title="Service principal key")
    tenant: Text = Field(default="", title="Tenant", description="The principal's.")
    aad_resource_id: str = Field(
        default="", title="Microsoft Entra resource", description="What its token is for."
    )
    azure_cloud_type: str = ""

    async def credentials(self, sign_in: "SignIn", binding: Binding) -> "Headers":
        return sign_in.headers(self.auth_headers) | await self._authorization(sign_in, binding)

    async def _authorization(self, sign_in: "SignIn", binding: Binding) -> "Headers":
        has_own = self.password or self.client_secret or self.service_principal_key
        match self.authentication_type:
            case "Anonymous":
                return {}
            case scheme if scheme == "ManagedServiceIdentity" or (self.encrypted_credential and not has_own):
                if sign_in.to_stand_in:
                    return {}
                raise only_azure_can_open(binding)
            case "Basic":
                return sign_in.basic(self.user_name, self.password)
            case "OAuth2ClientCredential":
                wanted = {"scope": self.scope, "resource": self.resource}
                return await sign_in.bearer(self.token_endpoint, self.client_id, self.client_secret, **wanted)
        return await sign_in.service_principal(
            self.tenant,
            self.service_principal_id,
            self.service_principal_key,
            self.aad_resource_id,
            self.azure_cloud_type,
        )

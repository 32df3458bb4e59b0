"""An HTTP server that files are read from."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from runtime.access.binding import Binding
from runtime.access.errors import ActivityError
from runtime.data.rest.service import UrlService
from runtime.data.stores.http import HttpStore
from runtime.data.stores.protocol import StoreService
from runtime.documents.declarations import Form
from runtime.expressions import Json, JsonObject

if TYPE_CHECKING:
    from runtime.access.sign_in import Headers, SignIn

_BASIC = ("authenticationType", "Basic")


class HttpServer(UrlService, StoreService):
    """Files that are downloaded from a web server."""

    label = "HTTP"
    family = "files"

    authentication_type: Annotated[str, Form(initial="Anonymous", suggestions=("Anonymous", "Basic"))] = (
        Field(default="Anonymous", title="Authentication")
    )
    user_name: Annotated[Json, Form("text", when=_BASIC)] = Field(default="", title="User name")
    password: Annotated[Json, Form("secret", when=_BASIC)] = Field(default="", title="Password")
    auth_headers: Annotated[JsonObject, Form("secrets")] = Field(default={}, title="Authentication headers")

    async def credentials(self, sign_in: "SignIn", binding: Binding) -> "Headers":
        headers, kind = sign_in.headers(self.auth_headers), self.authentication_type.lower()
        if kind == "basic" and self.password:
            return headers | sign_in.basic(self.user_name, self.password)
        if kind in ("", "anonymous") or sign_in.to_stand_in:
            return headers
        if kind == "basic":
            raise self.no_credential(binding, "a password")
        raise ActivityError(
            f"{binding.title} has {self.authentication_type} authentication, which is not supported here. "
            "Use Basic or authHeaders, or give it a stand-in."
        )

    def open_store(self, binding: Binding) -> HttpStore:
        return HttpStore(binding, self.with_url_read(binding))

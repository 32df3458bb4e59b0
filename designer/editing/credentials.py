"""The routes through which typed text passes on its way to a file, and loses its secrets to the store."""

from dataclasses import replace

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from designer.accounts import audit
from designer.accounts.callers import caller_of
from designer.accounts.roles import Role
from designer.api.shapes import body, checked, one
from designer.editing import shapes
from designer.editing.studio import resources
from designer.factory import current_factory
from designer.secrets.references import reference_to
from runtime.access.secret_store import SecretStore
from runtime.authoring.concealing import Concealer


@extend_schema(request=body(shapes.TypedCredential), responses={200: one(shapes.Concealed)})
@api_view(["POST"])
def conceal(request: Request) -> Response:
    """Store what was typed into a credential's field, unless it is no secret."""
    sent = checked(shapes.TypedCredential, request.data)
    audit.about(request, " ".join([sent["owner"], *sent["path"][-1:]]))
    # Published runs read the stored value, so only an administrator replaces it. Others get a new secret.
    concealer = replace(_concealer(), may_replace=caller_of(request).role is Role.ADMINISTRATOR)
    return Response({"value": concealer.field(sent["owner"], sent["path"], sent["text"], sent["current"])})


@extend_schema(request=body(shapes.TypedStandIn), responses={200: one(shapes.Concealed)})
@api_view(["POST"])
def conceal_stand_in(request: Request) -> Response:
    """A stand-in's URL as it is, or a linked service in its place if it holds a password."""
    sent = checked(shapes.TypedStandIn, request.data)
    audit.about(request, sent["service"])
    service = resources().require("linkedService", sent["service"])
    return Response({"value": _concealer().stand_in(service, sent["text"])})


def _concealer() -> Concealer:
    folder = current_factory().folder
    return Concealer(SecretStore(folder.root), lambda name: reference_to(name, folder))

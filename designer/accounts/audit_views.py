"""Reading the audit trail."""

from datetime import datetime
from typing import cast

from django.db.models import Q
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from typing_extensions import TypedDict

from designer.accounts import audit
from designer.accounts.models import AuditEntry
from designer.api.shapes import checked, one

PAGE_SIZE = 100


class Audited(TypedDict):
    id: int
    at: datetime
    who: str
    """Empty for someone who was not signed in."""
    apiToken: str
    address: str
    action: str
    subject: str
    outcome: audit.Outcome


class AuditPage(TypedDict):
    next: str | None
    results: list[Audited]


class AuditFilter(BaseModel):
    text: str = Field(default="", max_length=200, description="Each word is in who, action or subject.")
    outcome: audit.Outcome | None = None
    cursor: int | None = Field(default=None, ge=0, lt=2**63, description="Only entries before this id.")


@extend_schema(
    parameters=[
        OpenApiParameter(name, description=field.description or "")
        for name, field in AuditFilter.model_fields.items()
    ],
    responses={200: one(AuditPage)},
)
@api_view()
def entries(request: Request) -> Response:
    """The audit trail, newest first."""
    wanted = checked(AuditFilter, request.query_params.dict())
    audit.flush()
    rows = AuditEntry.objects.order_by("-id")
    for word in wanted.text.split():
        rows = rows.filter(Q(who__icontains=word) | Q(action__icontains=word) | Q(subject__icontains=word))
    if wanted.outcome:
        rows = rows.filter(outcome=wanted.outcome)
    if wanted.cursor:
        rows = rows.filter(id__lt=wanted.cursor)
    found = list(rows[: PAGE_SIZE + 1])
    page = found[:PAGE_SIZE]
    link = replace_query_param(request.build_absolute_uri(), "cursor", page[-1].id) if found != page else None
    return Response(AuditPage(next=link, results=[_shown(row) for row in page]))


def _shown(row: AuditEntry) -> Audited:
    return {
        "id": row.id,
        "at": row.at,
        "who": row.who,
        "apiToken": row.token,
        "address": row.address,
        "action": row.action,
        "subject": row.subject,
        "outcome": cast(audit.Outcome, row.outcome),
    }

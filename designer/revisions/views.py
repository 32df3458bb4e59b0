"""The routes that list, compare and restore revisions."""

from datetime import UTC, datetime
from typing import cast

import orjson
from django.db.models import Max
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from designer.accounts import masking
from designer.api.shapes import body, checked, many, one
from designer.editing import applying
from designer.editing.shapes import Applied
from designer.factory import current_factory
from designer.revisions import recording, shapes, versions
from designer.revisions.git import GitError, Head
from designer.revisions.models import Event, Revision
from designer.revisions.recording import Version
from runtime.authoring.comparing import compare_pipelines
from runtime.documents import text
from runtime.documents.folder import Reading
from runtime.documents.lenient import object_at
from runtime.documents.resources import ENVIRONMENT, KINDS, Resource, etag_of
from runtime.expressions import JsonObject


@extend_schema(operation_id="revisions_deleted", responses={200: many(shapes.DeletedResource)})
@api_view()
def deleted(request: Request) -> Response:
    """The resources that have revisions and no file, whoever removed it."""
    reading = Reading(current_factory().folder)
    latest = Revision.objects.filter(
        id__in=Revision.objects.values("kind", "key").annotate(latest=Max("id")).values("latest")
    )
    for each in latest.all():
        if bool(reading.get(each.kind, each.name)) == (each.event == "deleted"):
            recording.notice(each.kind, each.name)
    gone: list[shapes.DeletedResource] = [
        {"kind": each.kind, "name": each.name, "deleted": _instant(each.saved)}
        for each in latest.filter(event="deleted").order_by("-id")
    ]
    return Response(gone)


@extend_schema(operation_id="revisions_of_resource", responses={200: one(shapes.ResourceHistory)})
@api_view()
def history(request: Request, kind: str, name: str) -> Response:
    """A resource's revisions, newest first, and the last git commit if that holds it."""
    _check_kind(kind)
    recording.notice(kind, name)
    current = recording.on_disk(kind, name)
    reply: shapes.ResourceHistory = {
        "etag": etag_of(current.content) if current else None,
        "revisions": [
            {
                "id": each.id,
                "event": cast(Event, each.event),
                "name": each.name,
                "saved": _instant(each.saved),
            }
            for each in recording.revisions_of(kind, name)
        ],
        "head": None,
        "whyNoHead": None,
        "published": versions.published_in(kind, name),
    }
    try:
        head = Head.of(current_factory().folder.root)
        versions.committed(head, kind, name)
        reply["head"] = {"id": head.commit, "subject": head.subject()}
    except GitError as error:
        reply["whyNoHead"] = str(error)
    return Response(reply)


@extend_schema(
    parameters=[OpenApiParameter("against", enum=["current", "previous"])],
    responses={200: one(shapes.Comparison)},
)
@api_view()
def comparison(request: Request, kind: str, name: str, version: str) -> Response:
    """What has changed since a revision or "head", or else what a revision changed in the previous one."""
    _check_kind(kind)
    before: Version | None = versions.find(kind, name, version)
    after = recording.on_disk(kind, name)
    if request.query_params.get("against") == "previous":
        before, after = versions.previous(kind, name, version), before
    old, new = (_resource(each, masked=masking.is_needed(request)) for each in (before, after))
    reply: shapes.Comparison = {
        "before": _text(old),
        "after": _text(new),
        "layoutChanged": _positions(before) != _positions(after),
        "pipeline": None,
    }
    # With one side missing, the other is drawn as it is: marking all of it would say nothing.
    if kind == "pipeline" and (either := old or new):
        reply["pipeline"] = compare_pipelines(old or either, new or either, _positions(after or before))
    return Response(reply)


@extend_schema(request=body(shapes.Restore), responses={200: one(Applied)})
@api_view(["POST"])
def restore(request: Request, kind: str, name: str, version: str) -> Response:
    """Put back a revision or "head", with its layout. 412 if the ETag is stale."""
    _check_kind(kind)
    etag = checked(shapes.Restore, request.data)["etag"]
    changes = versions.restoring(versions.find(kind, name, version), name, etag)
    return Response(applying.apply(changes, "restoring"))


def _check_kind(kind: str) -> None:
    if kind not in (*KINDS, ENVIRONMENT):
        raise NotFound(f'"{kind}" is not a kind of resource.')


def _instant(nanoseconds: int) -> str:
    return datetime.fromtimestamp(nanoseconds / 1e9, UTC).isoformat()


def _resource(version: Version | None, *, masked: bool) -> Resource | None:
    if not version:
        return None
    found = Resource.parse(version.kind, version.file, version.content)
    return (
        Resource.parse(found.kind, found.file, masking.masked(orjson.dumps(found.document)))
        if masked
        else found
    )


def _text(resource: Resource | None) -> str:
    return text.Style(indent="  ").format(resource.document) if resource else ""


def _positions(version: Version | None) -> JsonObject:
    return object_at(text.parse(version.layout), "positions") if version and version.layout else {}

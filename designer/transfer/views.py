"""Import and export."""

from pathlib import PurePosixPath

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.exceptions import ParseError
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from designer.api.shapes import checked, one
from designer.editing import applying, shapes
from designer.factory import current_factory
from runtime.authoring import exporting, importing, sources
from runtime.authoring.arm.vaulting import Vaulted, vaulted
from runtime.documents import text

_UPLOAD = {
    "multipart/form-data": {
        "type": "object",
        "properties": {
            "file": {"type": "array", "items": {"type": "string", "format": "binary"}},
            "options": {"type": "string", "description": "JSON: {values, paths}"},
            "overwrite": {"type": "boolean"},
        },
        "required": ["file"],
    }
}
_SELECTION = [OpenApiParameter("pipeline"), OpenApiParameter("references", bool)]


class ImportOptions(TypedDict, total=False):
    values: dict[str, str]
    """For templates' parameters."""
    paths: list[str]
    """Each file's path in its folder, which an upload's own name leaves out."""


class ArmSummary(TypedDict):
    files: list[str]
    secrets: list[str]
    warnings: list[str]


@extend_schema(request=_UPLOAD, responses={200: one(importing.ImportPreview)})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def preview_import(request: Request) -> Response:
    """What importing the files would add or replace, and the values that it takes. Nothing changes."""
    return Response(importing.preview(current_factory().folder, _uploaded(request).bundle))


@extend_schema(request=_UPLOAD, responses={200: one(shapes.Imported)})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def import_files(request: Request) -> Response:
    """Add files, zips or ARM templates to the factory. 409, with `conflicts`, if that would replace something."""
    safe = _uploaded(request)
    overwrite = request.POST.get("overwrite") == "true"
    wanted = importing.import_changes(current_factory().folder, safe.bundle, overwrite)
    with safe.storing():
        imported: shapes.Imported = {**applying.apply(wanted, "importing"), "skipped": safe.bundle.skipped}
    return Response(imported)


@extend_schema(parameters=_SELECTION, responses={200: one(ArmSummary)})
@api_view()
def preview_arm_export(request: Request) -> Response:
    """The files of an ARM export, the secrets that its deployment needs, and what may go wrong."""
    arm = exporting.export_arm(current_factory().folder, *_selection(request))
    return Response(ArmSummary(files=list(arm.files), secrets=list(arm.secrets), warnings=arm.warnings))


@extend_schema(parameters=_SELECTION, responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
@api_view()
def export_arm(request: Request) -> HttpResponse:
    """A zip of an ARM template and its parameters file."""
    folder, (pipeline, references) = current_factory().folder, _selection(request)
    files = exporting.export_arm(folder, pipeline, references).files
    return _download(f"{pipeline or folder.root.name}-arm.zip", exporting.zip_of(files), "application/zip")


@extend_schema(
    parameters=_SELECTION,
    responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
)
@api_view()
def export_files(request: Request) -> HttpResponse:
    """One pipeline's file, or a zip: of the pipeline and all that it refers to, or of the whole factory."""
    folder, (pipeline, references) = current_factory().folder, _selection(request)
    files = exporting.export_files(folder, pipeline, references)
    if pipeline and not references:
        [(file, content)] = files.items()
        return _download(PurePosixPath(file).name, content, "application/json")
    return _download(f"{pipeline or folder.root.name}.zip", exporting.zip_of(files), "application/zip")


def _uploaded(request: Request) -> Vaulted:
    files, folder = request.FILES.getlist("file"), current_factory().folder
    options = checked(ImportOptions, text.parse(request.POST.get("options", "{}").encode()))
    paths = options.get("paths") or [file.name or "" for file in files]
    if not files or len(paths) != len(files):
        raise ParseError('Send one or more files in the form field "file", and a path for each or for none.')
    uploads = [(path, file.read()) for path, file in zip(paths, files, strict=True)]
    return vaulted(
        sources.read_uploads(uploads, sources.Options(options.get("values", {}), into=folder)), folder
    )


def _selection(request: Request) -> tuple[str | None, bool]:
    return request.query_params.get("pipeline") or None, request.query_params.get("references") == "true"


def _download(name: str, content: bytes, media_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, media_type, headers={"Content-Disposition": disposition})

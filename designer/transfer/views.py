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

from designer.api.shapes import one
from designer.editing import applying, shapes
from designer.factory import current_factory
from runtime.authoring import exporting, importing

_UPLOAD = {
    "type": "object",
    "properties": {
        "file": {"type": "array", "items": {"type": "string", "format": "binary"}},
        "overwrite": {"type": "boolean"},
    },
    "required": ["file"],
}


@extend_schema(request={"multipart/form-data": _UPLOAD}, responses={200: one(shapes.Imported)})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def import_files(request: Request) -> Response:
    """Add resource files or zips to the factory. 409, with `conflicts`, if that would replace something."""
    uploads = [(file.name or "", file.read()) for file in request.FILES.getlist("file")]
    if not uploads:
        raise ParseError('Send one or more files in the form field "file".')
    bundle = importing.read_uploads(uploads)
    overwrite = request.POST.get("overwrite") == "true"
    applied = applying.apply(importing.import_changes(current_factory().folder, bundle, overwrite))
    imported: shapes.Imported = {**applied, "skipped": bundle.skipped}
    return Response(imported)


@extend_schema(
    parameters=[OpenApiParameter("pipeline"), OpenApiParameter("references", bool)],
    responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
)
@api_view()
def export_files(request: Request) -> HttpResponse:
    """One pipeline's file, or a zip: of the pipeline and all that it refers to, or of the whole factory."""
    folder = current_factory().folder
    pipeline = request.query_params.get("pipeline") or None
    references = request.query_params.get("references") == "true"
    files = exporting.export_files(folder, pipeline, references)
    if pipeline and not references:
        [(file, content)] = files.items()
        return _download(PurePosixPath(file).name, content, "application/json")
    return _download(f"{pipeline or folder.root.name}.zip", exporting.zip_of(files), "application/zip")


def _download(name: str, content: bytes, media_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, media_type, headers={"Content-Disposition": disposition})

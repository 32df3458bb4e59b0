"""What a published pipeline's runs work on. A version never changes, so it is read once."""

from functools import lru_cache

from designer.publishing.versions import Version
from designer.runs.drawings import drawing_of
from runtime import StartError
from runtime.documents.snapshot import Snapshot
from runtime.documents.text import DocumentError

_REMEMBERED = 2048


@lru_cache(_REMEMBERED)
def published_snapshot(version: Version, pipeline: str, environment: str | None) -> Snapshot:
    try:
        return version.folder.snapshot_for(pipeline, environment)
    except DocumentError as error:
        raise StartError(str(error)) from None


published_drawing = lru_cache(_REMEMBERED)(drawing_of)

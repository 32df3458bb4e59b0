"""The bodies of the revision routes."""

from typing_extensions import TypedDict

from designer.editing.shapes import ResourceName
from designer.revisions.models import Event
from runtime.authoring.comparing import PipelineComparison


class RevisionSummary(TypedDict):
    id: int
    event: Event
    name: str
    """The resource's, at the time."""
    saved: str


class Commit(TypedDict):
    id: str
    subject: str


class ResourceHistory(TypedDict):
    """The ETag is null for a resource that is deleted. Otherwise the first revision is what the file holds."""

    etag: str | None
    revisions: list[RevisionSummary]
    head: Commit | None
    whyNoHead: str | None
    published: int | None
    """The version in force, if that has the resource."""


class DeletedResource(ResourceName):
    deleted: str


class Comparison(TypedDict):
    """Both texts are laid out alike, and one is empty where the resource does not exist."""

    before: str
    after: str
    layoutChanged: bool
    pipeline: PipelineComparison | None


class Restore(TypedDict):
    """What the resource must be now. Null if it is deleted."""

    etag: str | None

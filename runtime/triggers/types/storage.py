"""Firing when a file appears or goes."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from runtime.documents.declarations import AnyCase, Form
from runtime.triggers.declarations import Fault, Trigger, scope_name

CREATED, DELETED = "Microsoft.Storage.BlobCreated", "Microsoft.Storage.BlobDeleted"
_Event = Annotated[Literal["Microsoft.Storage.BlobCreated", "Microsoft.Storage.BlobDeleted"], AnyCase]


class BlobEventsTrigger(Trigger):
    """Runs pipelines when a file arrives in a folder or a store, or is deleted."""

    label = "Storage event"
    gives = ("@triggerBody().folderPath", "@triggerBody().fileName", "@trigger().startTime")

    scope: Annotated[str, Form("store")] = Field(
        min_length=1,
        title="Store",
        description="A linked service of files, or the resource ID of a storage account, which Azure needs.",
    )
    blob_path_begins_with: str = Field(
        default="",
        title="Path begins with",
        description="Such as /sales/blobs/2024/ for the folder sales/2024: the container or top folder, "
        "then /blobs/, then the rest.",
    )
    blob_path_ends_with: str = Field(default="", title="Path ends with", description="Such as .csv.")
    events: Annotated[list[_Event], Form(initial=[CREATED])] = Field(min_length=1, title="Events")
    ignore_empty_blobs: Annotated[bool, Form(initial=True)] = Field(default=True, title="Ignore empty files")

    @property
    def account(self) -> str:
        return scope_name(self.scope)

    def matches(self, path: str) -> bool:
        """A path starts at the store's root, with the container."""
        text = _as_matched(path)
        return text.startswith(self._prefix) and text.endswith(self.blob_path_ends_with)

    def may_match_below(self, folder: str) -> bool:
        text = _as_matched(f"{folder}/")
        return text.startswith(self._prefix) or self._prefix.startswith(text)

    @property
    def top(self) -> str:
        """The deepest folder that holds every match."""
        container, *below = self._prefix[1:].split("/")
        return "/".join([container, *below[1:-1]]) if below else ""

    def summary(self) -> str:
        changes = " or ".join(
            word for event, word in ((CREATED, "arrives"), (DELETED, "goes")) if event in self.events
        )
        return f"When {self.blob_path_begins_with}*{self.blob_path_ends_with} {changes} in {self.account}"

    def faults(self) -> Iterator[Fault]:
        if not (self.blob_path_begins_with or self.blob_path_ends_with):
            yield Fault(("blobPathBeginsWith",), "Say how the path begins, how it ends, or both.")
        container, _, rest = self._prefix[1:].partition("/")
        if not (rest.startswith("blobs/") or "blobs/".startswith(rest)):
            message = f'No path begins so. Write "/{container}/blobs/{rest}".'
            yield Fault(("blobPathBeginsWith",), message)

    def obstacles(self, now: int) -> Iterator[Fault]:
        for key, text in (
            ("blobPathBeginsWith", self._prefix),
            ("blobPathEndsWith", self.blob_path_ends_with),
        ):
            if "*" in text:
                yield Fault((key,), "This is plain text, in which * is no wildcard. Leave it out.")

    @property
    def _prefix(self) -> str:
        return f"/{self.blob_path_begins_with.removeprefix('/')}"


def _as_matched(path: str) -> str:
    return f"/{path.replace('/', '/blobs/', 1)}"

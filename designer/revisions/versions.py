"""Finding an earlier version of a resource, and putting it back."""

from rest_framework.exceptions import NotFound

from designer.factory import current_factory
from designer.publishing import versions as published
from designer.revisions.git import GitError, Head
from designer.revisions.models import Revision
from designer.revisions.recording import Version, on_disk, revisions_of
from designer.revisions.sealing import Seal
from runtime.documents import text
from runtime.documents.changes import Change
from runtime.documents.folder import usual_file
from runtime.documents.resources import LAYOUT, label
from runtime.documents.text import DocumentError

HEAD, PUBLISHED = "head", "published"


def find(kind: str, name: str, version: str) -> Version:
    """`version` is a revision's number, "head" or "published"."""
    if version == HEAD:
        return committed(Head.of(current_factory().folder.root), kind, name)
    if version == PUBLISHED:
        return _published(kind, name)
    return _opened(_revision(kind, name, version))


def previous(kind: str, name: str, version: str) -> Version | None:
    revision = _revision(kind, name, version)
    found = revisions_of(kind, name).filter(lineage=revision.lineage, id__lt=revision.id).first()
    return _opened(found) if found else None


def committed(head: Head, kind: str, name: str) -> Version:
    """Looks under the resource's earlier names too, since it may have been renamed after the commit."""
    current, latest = on_disk(kind, name), revisions_of(kind, name).first()
    places = [(current.name, current.file) if current else (name, usual_file(kind, name))]
    if latest:
        places += revisions_of(kind, name).filter(lineage=latest.lineage).values_list("name", "file")
    for name_then, file in dict.fromkeys(places):
        if (content := head.read(file)) is not None:
            if fault := _fault_in(content):
                raise GitError(f"The file in the last commit cannot be read. {fault}")
            layout = head.read(usual_file(LAYOUT, name_then)) if kind == "pipeline" else None
            if layout is None or _fault_in(layout):
                # Many repositories leave positions out, and theirs should survive a restore.
                layout = current.layout if current else None
            return Version(kind, name_then, file, content, layout)
    raise GitError(f"This {label(kind)} is not in the last commit.")


def restoring(version: Version, name: str, etag: str | None) -> list[Change]:
    """The resource keeps its present name, since that is what others refer to."""
    folder = current_factory().folder
    present = folder.get(version.kind, name) or revisions_of(version.kind, name).first() or version
    document = text.parse(version.content)
    content = text.rewrite(
        version.content, document | {"name": present.name} if "name" in document else document
    )
    changes = [Change(version.kind, present.name, etag, content=content, file=present.file)]
    if version.kind == "pipeline":
        layout = folder.get(LAYOUT, present.name)
        changes.append(Change(LAYOUT, present.name, layout.etag if layout else None, content=version.layout))
    return changes


def published_in(kind: str, name: str) -> int | None:
    version = published.latest()
    return version.number if version and version.folder.get(kind, name) else None


def _published(kind: str, name: str) -> Version:
    """Positions are not published, so it has the present ones."""
    version, current = published.latest(), on_disk(kind, name)
    if found := version and version.folder.get(kind, name):
        return Version(kind, found.name, found.file, found.content, current.layout if current else None)
    raise NotFound(f'The {label(kind)} "{name}" is not published.')


def _revision(kind: str, name: str, version: str) -> Revision:
    is_number = version.isdecimal() and len(version) < 19
    found = revisions_of(kind, name).filter(id=int(version)).first() if is_number else None
    if found is None:
        raise NotFound(f'The {label(kind)} "{name}" has no such revision. A later save may have replaced it.')
    return found


def _opened(revision: Revision) -> Version:
    seal = Seal()
    layout = seal.open(revision.layout) if revision.layout else None
    return Version(revision.kind, revision.name, revision.file, seal.open(revision.content), layout)


def _fault_in(content: bytes) -> DocumentError | None:
    try:
        text.parse(content)
    except DocumentError as error:
        return error
    return None

"""The scope of an expression, from the served factory and its journal."""

from collections.abc import Mapping
from contextlib import suppress

from designer.assisting.recordings import JournalRecording
from runtime import Factory
from runtime.authoring.assisting.arguments import given_to
from runtime.authoring.assisting.recordings import WithheldError
from runtime.authoring.assisting.scopes import StoredScope
from runtime.authoring.assisting.sites import Site, activities_of
from runtime.documents.folder import Reading
from runtime.documents.resources import Resource
from runtime.documents.snapshot import closure
from runtime.expressions import JsonPath


def scope_at(
    factory: Factory,
    resource: Resource,
    *,
    activity: str,
    path: JsonPath = (),
    run_id: str | None,
    iterations: Mapping[str, int],
) -> StoredScope:
    """Without a run's id, the pipeline's latest. `iterations` are by the loop's name, and 0 where absent."""
    if resource.kind != "pipeline":
        reading = Reading(factory.folder)
        closure(resource, reading.get)
        return StoredScope(Site(reading.so_far(), resource, path=path), _last_use(resource))
    site = Site(
        factory.folder.snapshot_for(resource.name, factory.environment),
        resource,
        activities_of(resource).get(activity.lower()),
        path,
        {loop.lower(): index for loop, index in iterations.items()},
    )
    return StoredScope(site, JournalRecording.find(resource.name, run_id))


def _last_use(resource: Resource) -> JournalRecording | None:
    for recording in JournalRecording.recent():
        with suppress(WithheldError):
            if given_to(resource, recording) is not None:
                return recording
    return None

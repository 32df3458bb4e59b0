"""Finding the store that a storage trigger means, and listing its files."""

import re
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count

import orjson

from runtime.access.assignment import Assignment
from runtime.access.binding import Binding
from runtime.access.environments import REAL, environment_file, stand_in
from runtime.access.errors import ActivityError
from runtime.access.files import Entry, LocalStore
from runtime.data.opening import open_service, usual_stand_in
from runtime.data.stores.protocol import Store, StoreService
from runtime.documents.declarations import ResourceReference
from runtime.documents.lenient import at
from runtime.documents.resources import Resource
from runtime.documents.snapshot import Snapshot
from runtime.triggers.settling import File
from runtime.triggers.types.storage import BlobEventsTrigger

MOST_ENTRIES = 100_000


def services_for(snapshot: Snapshot, account: str) -> list[str]:
    """A linked service or a stand-in of that name, or else the linked services of that storage account."""
    if snapshot.get("linkedService", account) or stand_in(snapshot, account) not in (None, REAL):
        return [account]
    name = re.escape(account)
    mention = re.compile(rf'AccountName={name}[;"]|//{name}\.(?:blob|dfs)\.', re.IGNORECASE)
    names = sorted(
        each.name
        for each in snapshot.of_kind("linkedService")
        if mention.search(orjson.dumps(each.properties.get("typeProperties")).decode())
    )
    # They are one store in Azure, but each may have a stand-in of its own.
    return [each for each in names if stand_in(snapshot, each) not in (None, REAL)] or names[:1]


def what_is_watched(snapshot: Snapshot, trigger: BlobEventsTrigger) -> bytes:
    """Differs if other files are meant. A new credential makes no difference, unless it is in a stand-in."""
    places = [stand_in(snapshot, name) for name in services_for(snapshot, trigger.account)]
    hosts = [
        at(service.properties, "typeProperties", "host")
        for name in services_for(snapshot, trigger.account)
        if (service := snapshot.get("linkedService", name))
    ]
    return orjson.dumps(
        [trigger.account, trigger.blob_path_begins_with, trigger.blob_path_ends_with, places, hosts]
    )


def list_files(
    trigger: BlobEventsTrigger, known: Mapping[str, str], assignment: Assignment
) -> dict[str, File]:
    """Those that match, by path. `known` has the stamps of the files that were there before. It blocks."""
    snapshot, account = assignment.snapshot, trigger.account
    names = services_for(snapshot, account)
    if not names:
        raise ActivityError(
            f'No linked service leads to the storage account "{account}". Choose a linked service as the store, '
            f'or give the account a stand-in: "linkedServices": {{"{account}": '
            f'"{usual_stand_in("files", account)}"}} in {environment_file(snapshot)}.'
        )
    stores = [_open(name, assignment) for name in names]
    if known and all(isinstance(store, LocalStore) and not store.find("") for store in stores):
        # A drive that is not mounted must not pass for the deletion, and then the arrival, of every file.
        raise ActivityError(f'The folder of "{stores[0].name}" is gone.')
    files = {}
    for store in stores:
        for entry in _matching(store, trigger, assignment):
            path, stamp = entry.path.encode(errors="replace").decode(), str(entry.stamp)
            is_open = known.get(path) != stamp and _is_open_for_writing(store, entry.path)
            files[path] = File(stamp, entry.size, is_open)
    return files


def _open(name: str, assignment: Assignment) -> Store:
    snapshot = assignment.snapshot
    if not snapshot.get("linkedService", name):
        only_stood_in = Resource("linkedService", "", b"", {"name": name})
        resources = {**snapshot.resources, only_stood_in.key: only_stood_in}
        assignment = replace(assignment, snapshot=replace(snapshot, resources=resources))
    binding = Binding("linkedService", ResourceReference.model_validate({"referenceName": name}), assignment)
    service = open_service(binding, "files").settings
    assert isinstance(service, StoreService)
    return service.open_store(binding)


def _matching(store: Store, trigger: BlobEventsTrigger, assignment: Assignment) -> Iterator[Entry]:
    folders, listed = [store.locate(trigger.top)], count(1)
    while folders:
        assignment.stop_if_asked()
        for entry in _children(store, folders.pop()):
            if next(listed) > MOST_ENTRIES:
                raise ActivityError(
                    f"{store.describe(trigger.top)} holds more than {MOST_ENTRIES:,} files and folders, which is too "
                    "many to watch. Let the path begin with a smaller folder."
                )
            if not entry.is_folder:
                if trigger.matches(entry.path):
                    yield entry
            elif not entry.is_link and trigger.may_match_below(entry.path):
                folders.append(entry.path)


def _children(store: Store, folder: str) -> list[Entry]:
    """A folder may go at any moment, or not have been made yet."""
    try:
        return store.children(folder)
    except ActivityError:
        if (found := store.find(folder)) and found.is_folder:
            raise
        return []


def _is_open_for_writing(store: Store, path: str) -> bool:
    """Linux refuses a read lease on such a file. Elsewhere there is only the file's stamp to go by."""
    if sys.platform == "linux" and isinstance(store, LocalStore):
        import fcntl

        with suppress(ActivityError, OSError), store.open(path) as stream:
            # A writer that comes during the lease sends a signal, and the usual one would end this process.
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
    return False

"""What an import would do to a factory, and the changes that do it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeAlias

from runtime.authoring import sources, unpacking
from runtime.authoring.arm.inputs import Question
from runtime.authoring.sources import Bundle, KeptActivity
from runtime.documents.changes import Change, apply
from runtime.documents.folder import Folder, Reading
from runtime.documents.lenient import object_at, replaced
from runtime.documents.resources import KINDS, LAYOUT, BrokenFile, Resource, label
from runtime.documents.text import DocumentError
from runtime.expressions import JsonObject
from runtime.expressions.values import same

Action: TypeAlias = Literal["replace", "merge", "add", "keep", "unchanged"]


class ConflictError(DocumentError):
    """The factory has other resources of the same names."""

    def __init__(self, conflicts: list[tuple[str, str]]) -> None:
        listed = ", ".join(f'{label(kind)} "{name}"' for kind, name in conflicts[:10])
        more = f" and {len(conflicts) - 10} more" if len(conflicts) > 10 else ""
        super().__init__(f"The factory has a different {listed}{more}. Nothing was imported.")
        self.conflicts = conflicts


class MissingValuesError(DocumentError):
    """A template needs values that nothing supplies."""

    def __init__(self, missing: list[Question]) -> None:
        listed = ", ".join(f'"{each.name}"' for each in missing)
        super().__init__(f"The template needs a value for {listed}. Nothing was imported.")
        self.missing = missing


@dataclass(frozen=True)
class Step:
    kind: str
    name: str
    action: Action
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Arrival:
    kind: str
    name: str
    action: Action
    """To keep is to leave the factory's own linked service, where the one that arrives is unconfigured."""
    lacks: list[str] | None
    """The settings that had no value. Empty if it has none at all, and None if it is complete."""


@dataclass(frozen=True)
class ImportPreview:
    resources: list[Arrival]
    questions: list[Question]
    activities: list[KeptActivity]
    skipped: list[BrokenFile]
    notes: list[str]


def preview(folder: Folder, bundle: Bundle) -> ImportPreview:
    arrivals = [
        Arrival(step.kind, step.name, step.action, _lacks(step, bundle))
        for step in _steps(folder, bundle, False)
    ]
    arrivals.sort(key=lambda each: (KINDS.index(each.kind), each.name.lower()))
    return ImportPreview(arrivals, bundle.questions, bundle.kept_activities, bundle.skipped, bundle.notes)


def import_changes(folder: Folder, bundle: Bundle, overwrite: bool = False) -> list[Change]:
    if missing := [each for each in bundle.questions if each.required]:
        raise MissingValuesError(missing)
    steps = list(_steps(folder, bundle, overwrite))
    if not overwrite and (
        conflicts := [(each.kind, each.name) for each in steps if each.action == "replace"]
    ):
        raise ConflictError(conflicts)
    return [change for step in steps for change in step.changes]


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    """A folder as it is, or a temporary one made from anything else that can be imported."""
    if path.is_dir():
        yield Folder(path)
        return
    with TemporaryDirectory(prefix="pipeyard-", ignore_cleanup_errors=True) as scratch:
        top, factory = Path(scratch, path.stem.strip(". ") or "factory"), None
        top.mkdir()
        with sources.readable(path):
            if unpacking.is_zip(path.name, sources.read_start(path)):
                unpacking.unpack(path.name, path, top, only_json=False)
                factory = unpacking.find_factory(top)
        folder = Folder(factory or top)
        if factory is None:
            apply(folder, import_changes(folder, sources.read_path(path)))
        yield folder


def _lacks(step: Step, bundle: Bundle) -> list[str] | None:
    return None if step.action == "keep" else bundle.unconfigured.get((step.kind, step.name.lower()))


def _steps(folder: Folder, bundle: Bundle, overwrite: bool) -> Iterator[Step]:
    reading = Reading(folder)
    reading.scan("factory")
    if factories := reading.so_far().of_kind("factory"):
        yield from _with_global_parameters(
            factories, [each for each in bundle.resources if each.kind == "factory"]
        )
    for resource in bundle.resources:
        if not (resource.kind == "factory" and factories):
            current = reading.get(resource.kind, resource.name)
            action, changes = _outcome(resource, current, bundle)
            if resource.kind == "pipeline" and (layout := bundle.layouts.get(resource.name.lower())):
                own = reading.get(LAYOUT, resource.name)
                if own is None or (own.content != layout and (overwrite or current is None)):
                    changes.append(Change(LAYOUT, resource.name, own.etag if own else None, content=layout))
            yield Step(resource.kind, (current or resource).name, action, tuple(changes))


def _outcome(resource: Resource, current: Resource | None, bundle: Bundle) -> tuple[Action, list[Change]]:
    if current is None:
        return "add", [
            Change(resource.kind, resource.name, None, content=resource.content, file=resource.file)
        ]
    is_generated = resource.key in bundle.generated
    # A template says nothing of the file's other keys, such as its type.
    document = current.document | resource.document if is_generated else resource.document
    if same(current.document, document):
        return "unchanged", []
    if resource.kind == "linkedService" and resource.key in bundle.unconfigured:
        return "keep", []
    if is_generated:
        return "replace", [Change(current.kind, current.name, current.etag, document)]
    return "replace", [Change(current.kind, current.name, current.etag, content=resource.content)]


def _with_global_parameters(factories: list[Resource], arriving: list[Resource]) -> Iterator[Step]:
    """Replacing the factory's own file would lose the parameters that its other pipelines read."""
    added: dict[Resource, JsonObject] = defaultdict(dict)
    for resource in arriving:
        factory = next((each for each in factories if each.key == resource.key), factories[0])
        added[factory] |= object_at(resource.properties, "globalParameters")
    for factory, parameters in added.items():
        own = object_at(factory.properties, "globalParameters")
        spellings = {name.lower(): name for name in own}
        merged = own | {spellings.get(name.lower(), name): each for name, each in parameters.items()}
        document = replaced(factory.document, ("properties", "globalParameters"), merged)
        change = Change(factory.kind, factory.name, factory.etag, document)
        if merged == own:
            yield Step(factory.kind, factory.name, "unchanged")
        else:
            differs = any(merged[name] != own[name] for name in own)
            yield Step(factory.kind, factory.name, "replace" if differs else "merge", (change,))

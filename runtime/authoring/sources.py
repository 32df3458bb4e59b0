"""Reading what is to be imported: resource files, folders, zips, ARM templates and Fabric's pipelines."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

from runtime.authoring import fabric, unpacking
from runtime.authoring.arm.deployment import Deployed, Deployment
from runtime.authoring.arm.inputs import Inputs, Question
from runtime.authoring.arm.resource_types import DEPLOYMENT
from runtime.authoring.arm.supplied import Supplied, is_parameters_file, is_template
from runtime.documents import text
from runtime.documents.changes import is_place_for
from runtime.documents.folder import Folder, Reading, usual_file
from runtime.documents.lenient import text_at
from runtime.documents.names import file_name_fault
from runtime.documents.resources import ENVIRONMENT, KINDS, LAYOUT, BrokenFile, Resource, kind_of, label
from runtime.documents.settings import SETTINGS_FILE
from runtime.documents.text import DocumentError
from runtime.expressions import JsonObject

_MISPLACED = "This is an ARM template, in a folder of resources. Import it by itself."
_NO_TEMPLATE = "This is a template's parameters file. Import it together with the template."
_UNKNOWN = (
    'This is not an ADF resource. A pipeline looks like {"name": ..., "properties": {"activities": [...]}}.'
)
_NOT_IMPORTED = (
    "This would change how every pipeline runs, so it is not imported. Read it, and copy it if it suits."
)


@dataclass(frozen=True)
class Options:
    answers: Mapping[str, str] = field(default_factory=dict)
    """Values for templates' parameters, as typed."""
    parameters: JsonObject | None = None
    """A parameters file, in place of any that comes with a template."""
    into: Folder | None = None
    """The factory, whose linked services a gallery template may use."""


@dataclass(frozen=True)
class KeptActivity:
    """One of a Fabric pipeline that is imported as it is, and cannot run."""

    pipeline: str
    activity: str
    type: str
    reason: str


@dataclass
class Bundle:
    """What there is to import. Each resource's `file` is where it would go."""

    resources: list[Resource] = field(default_factory=list)
    skipped: list[BrokenFile] = field(default_factory=list)
    layouts: dict[str, bytes] = field(default_factory=dict)
    """By the pipeline's lower-case name."""
    generated: set[tuple[str, str]] = field(default_factory=set)
    """The resources that come from a template, and so have no bytes of their own to keep."""
    unconfigured: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The settings that a resource lacks. None are named if it lacks them all."""
    questions: list[Question] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set, repr=False)
    """The values of secure parameters."""
    kept_activities: list[KeptActivity] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_path(path: Path, options: Options | None = None) -> Bundle:
    """A folder, a zip or one file, which may use those beside it."""
    reader = _Reader(options or Options())
    with readable(path):
        if path.is_dir():
            reader.add_folder(path)
        elif unpacking.is_zip(path.name, content := read_start(path)):
            reader.add_zip(path.name, path)
        else:
            reader.add_file(path, content)
        return reader.finish()


def read_uploads(uploads: list[tuple[str, bytes]], options: Options | None = None) -> Bundle:
    """Files and zips. A name may be a path, as when a folder is chosen."""
    reader = _Reader(options or Options())
    for name, content in uploads:
        path = PurePosixPath(name.replace("\\", "/"))
        if unpacking.is_zip(name, content):
            reader.add_zip(path.name, io.BytesIO(content), f"{path}/" if len(uploads) > 1 else "")
        else:
            reader.chosen.append((str(path), content))
    return reader.finish()


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DocumentError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def read_start(path: Path) -> bytes:
    """All of a file that is small enough to be a document."""
    with path.open("rb") as stream:
        return stream.read(text.MAX_DOCUMENT_SIZE + 1)


class _Reader:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.inputs = Inputs(options.answers)
        self.bundle = Bundle()
        self.chosen: list[tuple[str, bytes]] = []
        """The files that are in no factory's layout, with their paths."""
        self.beside: Supplied | None = None
        self.top_name = ""
        self.factory = Reading(options.into) if options.into else None

    def add_file(self, path: Path, content: bytes) -> None:
        home = Folder(path.parent)
        self.chosen.append((path.name, content))
        self.top_name = home.root.name
        self.beside = Supplied(
            unpacking.files_near(home.root), lambda file: content if file == path.name else home.read(file)
        )

    def add_zip(self, name: str, source: Path | BinaryIO, prefix: str = "") -> None:
        with TemporaryDirectory(prefix="pipeyard-") as scratch:
            top = Path(scratch, PurePosixPath(name).stem.strip(". ") or "zip")
            top.mkdir()
            unpacking.unpack(name, source, top, only_json=True)
            self.add_folder(top, prefix)

    def add_folder(self, top: Path, prefix: str = "") -> None:
        root = unpacking.find_factory(top)
        folder = Folder(root or top)
        if root:
            self._add_factory(folder)
            return
        self.top_name = "" if prefix else folder.root.name
        for file in unpacking.json_files(top):
            try:
                self.chosen.append((prefix + file, folder.read(file) or b""))
            except DocumentError as error:
                self.bundle.skipped.append(BrokenFile(file, error.line, str(error)))

    def finish(self) -> Bundle:
        contents = dict(self.chosen)
        supplied = self.beside or Supplied(contents, contents.get)
        loose = [each for file, content in self.chosen if (each := self._parse(file, content))]
        templates = [each for each in loose if is_template(each.document)]
        pipelines = [each for each in loose if fabric.is_content_file(each.file) and kind_of(each.document)]
        supplied.loose_parameters = [each.file for each in loose if is_parameters_file(each.document)]
        companions = (fabric.PLATFORM_FILE, "item.metadata.json", *(["manifest.json"] if templates else []))
        done = {*templates, *pipelines}
        for each in loose:
            if each in done or PurePosixPath(each.file).name in companions:
                continue
            if not is_parameters_file(each.document):
                self._add_loose(each)
            elif not templates:
                self.bundle.skipped.append(BrokenFile(each.file, None, _NO_TEMPLATE))
        self._add_fabric(pipelines, supplied)
        self._add_templates(templates, supplied)
        self.bundle.questions = sorted(self.inputs.questions.values(), key=lambda each: each.name.lower())
        self.bundle.secrets = self.inputs.secrets
        bundle = _writable(self.bundle)
        self.inputs.refuse_unknown_answers()
        return bundle

    def _parse(self, file: str, content: bytes) -> Resource | None:
        try:
            return Resource.parse("", file, content)
        except DocumentError as error:
            self.bundle.skipped.append(BrokenFile(file, error.line, str(error)))
            return None

    def _add_factory(self, folder: Folder) -> None:
        bundle, reading = self.bundle, Reading(folder)
        reading.scan(*KINDS)
        bundle.skipped += reading.broken
        for resource in list(reading.found.values()):
            if is_template(resource.document):
                bundle.skipped.append(BrokenFile(resource.file, None, _MISPLACED))
                continue
            bundle.resources.append(
                replace(resource, file=f"{resource.kind}/{resource.file.partition('/')[2]}")
            )
            if fabric.is_content_file(resource.file):
                self._list_fabric_activities(resource)
            if resource.kind == "pipeline" and (layout := reading.get(LAYOUT, resource.name)):
                bundle.layouts[resource.name.lower()] = layout.content
        own_files = [SETTINGS_FILE, *(usual_file(ENVIRONMENT, name) for name in folder.environments())]
        bundle.skipped += [
            BrokenFile(file, None, _NOT_IMPORTED) for file in own_files if (folder.root / file).exists()
        ]
        # Beside the kinds' folders lie ADF's own configuration files, and sometimes a stray resource.
        for file in sorted(path.name for path in folder.root.iterdir() if unpacking.is_json(path.name)):
            with suppress(DocumentError):
                if (stray := folder.load("", file)) and (kind := kind_of(stray.document)):
                    self._place(replace(stray, kind=kind))

    def _add_loose(self, resource: Resource) -> None:
        folder_name = PurePosixPath(self.top_name, resource.file).parent.name
        kind = kind_of(resource.document)
        if kind is None and "name" in resource.document:
            kind = unpacking.kind_of_folder(folder_name)
        if kind:
            self._place(replace(resource, kind=kind))
        elif folder_name == LAYOUT and "positions" in resource.document:
            self.bundle.layouts[resource.name.lower()] = resource.content
        else:
            self.bundle.skipped.append(BrokenFile(resource.file, None, _UNKNOWN))

    def _place(self, resource: Resource) -> None:
        stem = PurePosixPath(resource.file).stem if file_name_fault(resource.name) else resource.name
        self.bundle.resources.append(replace(resource, file=usual_file(resource.kind, stem)))

    def _add_fabric(self, pipelines: list[Resource], supplied: Supplied) -> None:
        names = {each: fabric.name_of(each, supplied, self.top_name) for each in pipelines}
        if len(pipelines) == 1:
            name = names[pipelines[0]] = self.inputs.answer("name") or names[pipelines[0]]
            self.inputs.ask(Question("name", "The pipeline's name.", value=name))
        for pipeline in fabric.in_adf_form(names, supplied):
            self._place(pipeline)
            self._list_fabric_activities(pipeline)

    def _list_fabric_activities(self, pipeline: Resource) -> None:
        self.bundle.kept_activities += [
            KeptActivity(pipeline.name, node.name, node.type, reason)
            for node, reason in fabric.activities_that_cannot_run(pipeline)
        ]

    def _add_templates(self, templates: list[Resource], supplied: Supplied) -> None:
        # A linked template gets its values from the one that links to it, so it is not read by itself too.
        scout = Deployment(supplied, Inputs(self.options.answers), self._type_in_factory)
        for each in templates:
            if len(templates) > 1 and DEPLOYMENT.lower() in str(each.document).lower():
                with suppress(DocumentError):
                    scout.add(each.file, self.options.parameters)
        deployment = Deployment(supplied, self.inputs, self._type_in_factory)
        for each in [each for each in templates if each.file not in scout.linked] or templates:
            deployment.add(each.file, self.options.parameters)
        self.bundle.notes += deployment.notes
        if foreign := deployment.foreign_types:
            listed = ", ".join(sorted(each for each in foreign if each.rpartition("/")[0] not in foreign))
            self.bundle.notes.append(f"Left out, as Pipeyard has no file for such a resource: {listed}.")
        for deployed in deployment.resources:
            resource = self._add_deployed(deployed)
            if deployed.lacks:
                self.bundle.unconfigured[resource.key] = list(dict.fromkeys(deployed.lacks))
            if deployed.is_from_fabric:
                self._list_fabric_activities(resource)
        defined = {each.key for each in self.bundle.resources}
        for name, deployed in deployment.connections.items():
            if ("linkedService", name) not in defined:
                self.bundle.unconfigured[self._add_deployed(deployed).key] = []
        self._judge_stand_ins(deployment)

    def _judge_stand_ins(self, deployment: Deployment) -> None:
        """A name may be made up while it is only a label. It may not, where it could miss the resource meant."""
        for owner, reference, missing in deployment.guesses:
            if self.factory:
                self.factory.scan(reference.kind)
            present = [*self.bundle.resources, *(self.factory.found.values() if self.factory else ())]
            names = {each.name.lower() for each in present if each.kind == reference.kind}
            if reference.name.lower() not in names and names - {text_at(owner.document, "name").lower()}:
                for question in missing:
                    self.inputs.ask(replace(question, required=True))
        if optional := sorted(
            each for each in deployment.made_up if not self.inputs.questions[each].required
        ):
            listed = ", ".join(f'"{each}"' for each in optional)
            self.bundle.notes.append(
                f"Names are made up where they use {listed}. Give a value to choose them."
            )

    def _add_deployed(self, deployed: Deployed) -> Resource:
        name = text_at(deployed.document, "name")
        stem = re.sub(r"\W", "_", name) if file_name_fault(name) else name
        file = usual_file(deployed.kind, deployed.folder + stem)
        resource = Resource.of(deployed.kind, file, deployed.document)
        self.bundle.resources.append(resource)
        self.bundle.generated.add(resource.key)
        return resource

    def _type_in_factory(self, name: str) -> str:
        service = self.factory and self.factory.get("linkedService", name)
        return text_at(service.properties, "type") if service else ""


def _writable(bundle: Bundle) -> Bundle:
    """Leaves out what could not be written, so that it does not keep the rest from being."""
    kept: dict[tuple[str, str], Resource] = {}
    for resource in bundle.resources:
        if not is_place_for(resource.kind, resource.file):
            fault = "Its name cannot be a file's on every system. Rename it."
        elif kept.setdefault(resource.key, resource).content != resource.content:
            fault = f'Another {label(resource.kind)} being imported is also called "{resource.name}".'
        else:
            continue
        bundle.skipped.append(BrokenFile(resource.file, None, fault))
    if not kept and not any(each.required for each in bundle.questions):
        causes = [*map(str, bundle.skipped[:10])] or ["There are no ADF resources here.", *bundle.notes]
        raise DocumentError("\n".join(causes), bundle.skipped[0].line if bundle.skipped else None)
    return replace(bundle, resources=list(kept.values()))

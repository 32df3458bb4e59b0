"""The resources that deploying a template would make. Nothing is deployed, fetched or run."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from runtime.authoring.arm import resource_types
from runtime.authoring.arm.connections import Gallery, likely_type
from runtime.authoring.arm.evaluation import Budget, Scope
from runtime.authoring.arm.functions import merged
from runtime.authoring.arm.inputs import Inputs, Question, default_of
from runtime.authoring.arm.supplied import Supplied, in_usual_case, link_path, values_in
from runtime.authoring.arm.syntax import is_bracketed
from runtime.documents.lenient import at, format_path, list_at, object_at, text_at
from runtime.documents.references import Reference, find_references
from runtime.documents.resources import KINDS
from runtime.documents.text import DocumentError
from runtime.expressions import ExpressionError, Json, JsonObject, JsonPath

MAX_NESTING = 10
MAX_RESOURCES = 20_000
_CONNECTION_KINDS = ("linkedService", "credential", "integrationRuntime")
_FOLDER = ("properties", "folder", "name")


@dataclass
class Deployed:
    kind: str
    document: JsonObject
    folder: str = ""
    """Below its kind's own."""
    is_from_fabric: bool = False
    lacks: list[str] = field(default_factory=list)
    """The settings that had no value, and are left out."""


class Deployment:
    def __init__(self, supplied: Supplied, inputs: Inputs, type_in_factory: Callable[[str], str]) -> None:
        self._supplied = supplied
        self._inputs = inputs
        self._type_in_factory = type_in_factory
        self._budget = Budget()
        self._service_types: dict[str, str] = {}
        self.resources: list[Deployed] = []
        self.connections: dict[str, Deployed] = {}
        """An empty linked service for each that a parameter names, in case there is no other."""
        self.made_up: set[str] = set()
        """The missing values for which something stands in, in a resource's name or folder."""
        self.guesses: list[tuple[Deployed, Reference, set[Question]]] = []
        """The references whose names have such a stand-in, each with its owner and what is missing."""
        self.linked: set[str] = set()
        self.notes: list[str] = []
        self.foreign_types: set[str] = set()

    def add(self, file: str, parameters: JsonObject | None = None) -> None:
        template = self._supplied.document(file)
        if parameters is None and (found := self._supplied.parameters_for(file, template)):
            parameters = self._supplied.document(found)
            self.notes.append(f"Values for {file} come from {found}.")
        given = values_in(parameters or {})
        gallery = Gallery(self._manifest_beside(file), self._inputs, self._type_in_factory)
        from_manifest = gallery.values(template, given)
        self._service_types |= gallery.types
        arguments: dict[str, Callable[[], Json]] = {}
        scope = Scope(template, file, self._inputs, self._budget, arguments)
        for name, declaration in object_at(template, "parameters").items():
            self._inputs.known.add(name)
            arguments[name.lower()] = partial(self._argument, scope, name, in_usual_case(declaration), given)
            if (
                name.lower() in from_manifest
                and name.lower() not in given
                and self._inputs.answer(name) is None
            ):
                arguments[name.lower()] = partial(from_manifest.get, name.lower())
        self._add_template(scope, template, depth=0)

    def _manifest_beside(self, file: str) -> JsonObject:
        try:
            return self._supplied.beside(file, "manifest.json")
        except DocumentError as error:
            # Other programs have files of that name too.
            self.notes.append(f"Passed over {error}")
            return {}

    def _argument(self, scope: Scope, name: str, declaration: Json, given: JsonObject) -> Json:
        if reference := text_at(declaration, "$ref"):
            declaration = object_at(scope.template, *reference.split("/")[1:]) | declaration
        if self._inputs.answer(name) is not None:
            return self._inputs.take(name, declaration)
        if name.lower() in given:
            return self._inputs.take(name, declaration, given[name.lower()])
        stand_in = PurePosixPath(scope.file).stem if name.lower() == "name" else name
        with self._inputs.watching() as read:
            default = scope.expand(default_of(declaration))
        # A preview shows each value that is taken, and a default may be built from a secret.
        if _missing(read) or any(each.secure for each in read):
            return default
        return self._inputs.take(name, declaration, default, stand_in)

    def _add_template(self, scope: Scope, template: JsonObject, depth: int) -> None:
        if depth > MAX_NESTING:
            raise DocumentError(f"{scope.file}: templates nest deeper than the limit of {MAX_NESTING}.")
        self._add_all(scope, template, "", depth)
        for entry in list_at(template, "metadata", "notDeployed"):
            with self._placed(scope, "metadata"):
                document = scope.expand(
                    object_at(entry, "document"), partial(self._leaf, Deployed("", {}), {})
                )
            if text_at(entry, "kind") in KINDS:
                self._keep(Deployed(entry["kind"], document))

    def _add_all(self, scope: Scope, holder: JsonObject, parent_type: str, depth: int) -> None:
        written = holder.get("resources")
        entries = written if isinstance(written, dict) else dict(enumerate(list_at(written), 1))
        for key, entry in entries.items():
            if isinstance(entry, dict):
                with self._placed(scope, f"resource {key}"):
                    self._add_entry(scope, in_usual_case(entry), parent_type, depth)

    def _add_entry(self, scope: Scope, entry: JsonObject, parent_type: str, depth: int) -> None:
        own_type = str(scope.expand(entry.get("type")))
        arm_type = f"{parent_type}/{own_type}" if parent_type and "." not in own_type else own_type
        kind, is_nested = (
            resource_types.kind_of(arm_type),
            arm_type.lower() == resource_types.DEPLOYMENT.lower(),
        )
        if not (kind or is_nested):
            self.foreign_types.add(arm_type)
        elif not entry.get("existing"):
            for each in self._instances(scope, entry):
                if kind:
                    self._add_resource(each, entry, kind, arm_type.lower())
                else:
                    self._add_nested(each, entry, depth + 1)
        self._add_all(scope, entry, arm_type, depth)

    def _instances(self, scope: Scope, entry: JsonObject) -> Iterator[Scope]:
        scopes = [scope]
        if loop := in_usual_case(entry.get("copy")):
            copies = scope.iterations(text_at(loop, "name"), self._needed(scope, loop.get("count")) or 0)
            scopes = [replace(each, loops={**each.loops, "": index}) for index, each in enumerate(copies)]
        return (each for each in scopes if self._needed(each, entry.get("condition", True)))

    def _add_resource(self, scope: Scope, entry: JsonObject, kind: str, arm_type: str) -> None:
        with self._inputs.watching() as read:
            path = scope.expand(entry.get("name"))
        if not (path and isinstance(path, str)):
            raise ExpressionError("it has no name.")
        name, folder = resource_types.name_and_folder(arm_type, path)
        # The others are only in the factory's name. What Azure alone knows has its function's name standing in.
        own = {
            each
            for each in read
            if (each.value or each.name.partition("(")[0]).lower() in name.lower()
            or each.name.lower() == "name"
        }
        deployed = Deployed(kind, {}, folder, is_from_fabric="/" not in arm_type)
        computed: dict[JsonPath, set[Question]] = {}
        leaf = partial(self._leaf, deployed, computed)
        written = entry.get("properties", {})
        if kind == "factory":
            is_own = arm_type.endswith("/globalparameters")
            if (
                is_bracketed(written)
                and not is_own
                and at(self._attempt(scope, written)[0], "globalParameters")
            ):
                written = {"globalParameters": f"{written[:-1]}.globalParameters]"}
            written = {"globalParameters": written if is_own else at(written, "globalParameters")}
            if not written["globalParameters"]:
                return
        properties = scope.expand(written, leaf, ("properties",))
        for key in deployed.lacks if kind in _CONNECTION_KINDS else ():
            object_at(properties, "typeProperties").pop(key, None)
        document = {"name": name} | ({"properties": properties} if properties else {})
        deployed.document = merged(document, scope.expand(object_at(entry, "metadata", "document"), leaf))
        self._keep(deployed)
        for question in own:
            self._inputs.ask(question)
        self.made_up |= {each.name for each in _missing(own) | computed.get(_FOLDER, set())}
        self._follow_references(deployed, computed)

    def _follow_references(self, deployed: Deployed, computed: dict[JsonPath, set[Question]]) -> None:
        for reference in find_references(deployed.document):
            if reference.kind == "linkedService" and reference.path in computed:
                key = reference.name.lower()
                service_type = self._service_types.get(key) or likely_type(deployed.document, reference)
                empty = {"name": reference.name, "properties": {"type": service_type, "typeProperties": {}}}
                self.connections.setdefault(key, Deployed("linkedService", empty))
            elif reference.kind not in _CONNECTION_KINDS and (missing := computed.get(reference.path)):
                self.guesses.append((deployed, reference, missing))
                self.made_up |= {each.name for each in missing}

    def _keep(self, deployed: Deployed) -> None:
        self.resources.append(deployed)
        if len(self.resources) > MAX_RESOURCES:
            raise DocumentError(f"The templates make more than the limit of {MAX_RESOURCES:,} resources.")

    def _leaf(
        self,
        owner: Deployed,
        computed: dict[JsonPath, set[Question]],
        scope: Scope,
        text: str,
        path: JsonPath,
    ) -> Json:
        """What is missing matters by where it would go."""
        try:
            value, read = self._attempt(scope, text)
        except ExpressionError as error:
            raise ExpressionError(f"{format_path(path)}: {error}") from None
        missing = computed[path] = _missing(read)
        required = False
        is_name = path[-1:] == ("referenceName",) or path == _FOLDER
        if missing and not (is_name and isinstance(value, str)):
            if owner.kind in _CONNECTION_KINDS and path[1:2] == ("typeProperties",) and len(path) > 2:
                owner.lacks.append(str(path[2]))
                value = None
            elif all(each.secure and each.name == value for each in missing):
                owner.lacks.append(format_path(path[1:]))
                value = ""
            else:
                required = True
        # What is made from a secret, as by base64, is one too.
        if isinstance(value, str) and value not in text and not missing and any(each.secure for each in read):
            self._inputs.secrets.add(value)
        for question in read:
            self._inputs.ask(replace(question, required=required and question in missing))
        return value

    def _needed(self, scope: Scope, written: Json) -> Json:
        if not is_bracketed(written):
            return written
        value, read = self._attempt(scope, written)
        for question in read:
            self._inputs.ask(replace(question, required=question.value is None))
        return value

    def _attempt(self, scope: Scope, text: str) -> tuple[Json, set[Question]]:
        with self._inputs.watching() as read:
            try:
                return scope.evaluate(text), read
            except ExpressionError:
                # A stand-in may be the cause.
                if not _missing(read):
                    raise
        return None, read

    def _add_nested(self, scope: Scope, entry: JsonObject, depth: int) -> None:
        properties = in_usual_case(entry.get("properties"))
        file, template = scope.file, in_usual_case(properties.get("template"))
        if link := object_at(properties, "templateLink"):
            if (found := self._follow(scope, link)) is None:
                return
            file, template = found, self._supplied.document(found)
        elif (
            text_at(properties, "expressionEvaluationOptions", "scope").lower() != "inner"
            and "languageVersion" not in scope.template
        ):
            self._add_template(scope, template, depth)
            return
        arguments = self._passed(scope, properties)
        occasion = f"{scope.occasion} in {text_at(entry, 'name').replace('=', '')}"
        inner = Scope(template, file, self._inputs, self._budget, arguments, occasion)
        self._add_template(inner, template, depth)

    def _passed(self, scope: Scope, properties: JsonObject) -> Mapping[str, Callable[[], Json]]:
        if (link := object_at(properties, "parametersLink")) and (file := self._follow(scope, link)):
            values = values_in(self._supplied.document(file))
            return {name: partial(values.get, name) for name in values}
        written = properties.get("parameters")
        if is_bracketed(written):
            values = values_in({"parameters": self._needed(scope, written)})
            return {name: partial(values.get, name) for name in values}
        return {
            name.lower(): partial(lambda entry: at(scope.expand(entry), "value"), entry)
            for name, entry in object_at(written).items()
            if "reference" not in object_at(entry)
        }

    def _follow(self, scope: Scope, link: JsonObject) -> str | None:
        written = link.get("relativePath") or link.get("uri") or link.get("id")
        address = str(scope.expand(written))
        if file := self._supplied.linked(address, scope.file):
            self.linked.add(file)
            return file
        name = link_path(address).rpartition("/")[2]
        message = f"{scope.file} links to {name}, which is not among the files. Links are never fetched."
        # A fixed address is somebody else's template. Any other is a part of this one.
        if "uri" not in link or is_bracketed(written):
            raise DocumentError(self._inputs.masked(f"{message} Import the two together."))
        self.notes.append(message)
        return None

    @contextmanager
    def _placed(self, scope: Scope, place: str) -> Iterator[None]:
        try:
            yield
        except ExpressionError as error:
            raise DocumentError(f"{scope.file}, {place}: {self._inputs.masked(str(error))}") from None
        except RecursionError:
            raise DocumentError(
                f"{scope.file}, {place}: its expressions refer too deeply to others."
            ) from None


def _missing(read: set[Question]) -> set[Question]:
    return {question for question in read if question.value is None}

"""The files that came with a template. Nothing is looked for anywhere else."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from runtime.documents import text
from runtime.documents.lenient import object_at, text_at
from runtime.documents.resources import BrokenFile
from runtime.documents.text import DocumentError
from runtime.expressions import Json, JsonObject

_KEYS = {
    key.lower(): key
    for key in (
        *("parameters", "variables", "resources", "functions", "type", "name", "properties", "condition"),
        *("defaultValue", "allowedValues", "value", "copy", "count", "template", "templateLink"),
    )
}


def in_usual_case(part: Json) -> JsonObject:
    """ARM reads a template's own keys whatever their case."""
    return {_KEYS.get(key.lower(), key): value for key, value in object_at(part).items()}


def is_template(document: JsonObject) -> bool:
    return "deploymenttemplate" in text_at(document, "$schema").lower() or (
        "resources" in document and "properties" not in document
    )


def is_parameters_file(document: JsonObject) -> bool:
    return "parameters" in document and not document.keys() & {"resources", "properties", "name"}


def read_parameters_file(name: str, content: bytes) -> JsonObject:
    with _naming(name):
        document = text.parse(content)
        if not is_parameters_file(document):
            raise DocumentError('A parameters file looks like {"parameters": {"NAME": {"value": ...}}}.')
    return document


def values_in(parameters_file: JsonObject) -> JsonObject:
    """By lower-case name. A reference to a vault has no value here."""
    entries = {name: in_usual_case(each) for name, each in object_at(parameters_file, "parameters").items()}
    return {name.lower(): each["value"] for name, each in entries.items() if "value" in each}


@dataclass
class Supplied:
    files: Collection[str]
    read: Callable[[str], bytes | None]
    loose_parameters: list[str] = field(default_factory=list)
    """The parameters files that the user chose, rather than those that only lie beside a template."""

    def document(self, file: str) -> JsonObject:
        with _naming(file):
            return in_usual_case(text.parse(self.read(file) or b""))

    def beside(self, file: str, name: str) -> JsonObject:
        sibling = str(PurePosixPath(file).parent / name)
        return self.document(sibling) if sibling in self.files else {}

    def linked(self, address: str, parent: str) -> str | None:
        """The file whose path ends most like the address, and of those the nearest to the linking template."""
        wanted, home = link_path(address).lower().split("/")[::-1], parent.lower().split("/")[:-1]
        paths = {file: file.lower().split("/") for file in self.files}
        return max(
            (file for file, path in paths.items() if path[-1] == wanted[0]),
            key=lambda file: (_shared(paths[file][::-1], wanted), _shared(paths[file], home), -len(file)),
            default=None,
        )

    def parameters_for(self, file: str, template: JsonObject) -> str | None:
        """The one named after the template, or else a chosen one that has values for it."""
        home, stem = PurePosixPath(file).parent, _bare_stem(file)
        stems = {
            each: _bare_stem(each)
            for each in self.files
            if "param" in each.rpartition("/")[2].lower()
            and each != file
            and PurePosixPath(each).parent == home
        }
        declared = {name.lower() for name in object_at(template, "parameters")}
        chosen = (
            each for each in self.loose_parameters if PurePosixPath(each).parent in (home, *home.parents)
        )
        for candidates in (
            (each for each in stems if stems[each] in (stem, "")),
            (each for each in stems if stems[each].startswith(stem)),
            chosen,
        ):
            found = [each for each in candidates if declared & values_in(self.document(each)).keys()]
            if len(found) > 1:
                raise DocumentError(f"Several parameters files suit {file}: {', '.join(found)}. Choose one.")
            if found:
                return found[0]
        return None


def link_path(address: str) -> str:
    """Without what follows the file's name, which is a SAS token."""
    path = unquote(address.partition("?")[0])
    return match[0] if (match := re.match(r"(?is).*\.json", path)) else path


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise DocumentError(str(BrokenFile(file, error.line, str(error)))) from None


def _bare_stem(file: str) -> str:
    return re.sub(r"param(?:eter)?s?|[\W_]", "", PurePosixPath(file).stem.lower())


def _shared(left: list[str], right: list[str]) -> int:
    pairs = list(zip(left, right, strict=False))
    return next((index for index, (one, other) in enumerate(pairs) if one != other), len(pairs))

"""The `type` keys of an activity's settings, which follow from its dataset and which Azure requires."""

from typing import Literal

from runtime.data.datasets.files import FileDataset
from runtime.data.opening import dataset_types
from runtime.documents.lenient import object_at, text_at
from runtime.documents.snapshot import Snapshot
from runtime.expressions import Json, JsonObject, is_dynamic

Side = Literal["Read", "Write"]

_WITH_FORMAT_SETTINGS = {
    "Read": ("Binary", "DelimitedText", "Json", "Parquet", "Xml"),
    "Write": ("Avro", "DelimitedText", "Json", "Orc", "Parquet"),
}
# An alias of a dataset type has a connector of its own, which is named for it.
_ODD_STEMS = {"AzureSqlMITable": "SqlMI"}
_INITIAL: dict[str, JsonObject] = {
    "DelimitedTextWriteSettings": {"quoteAllText": True, "fileExtension": ".txt"},
    "RestSource": {"requestInterval": "00.00:00:00.010"},
}
_ARCHIVES = ("ZipDeflate", "Tar", "TarGZip")


def with_connector_types(settings: Json, reference: Json, snapshot: Snapshot, side: Side) -> Json:
    """A Copy's or Lookup's `source` or `sink`."""
    kind = text_at(_dataset(reference, snapshot), "type")
    declaration = dataset_types().get(kind.lower())
    if not declaration or is_dynamic(settings):
        return settings
    stem = declaration.stem or declaration.__name__
    if kind.lower() != declaration.__name__.lower():
        stem = _ODD_STEMS.get(kind) or kind.removesuffix("Table").removesuffix("Object")
    typed = _typed(settings, stem + ("Source" if side == "Read" else "Sink"))
    return with_file_types(typed, reference, snapshot, side)


def with_file_types(
    settings: Json, reference: Json, snapshot: Snapshot, side: Side, *, has_format: bool = True
) -> Json:
    """Settings that hold `storeSettings` and, unless they are a Delete's, `formatSettings`."""
    dataset = _dataset(reference, snapshot)
    declaration = dataset_types().get(text_at(dataset, "type").lower())
    if not declaration or not isinstance(settings, dict):
        return settings
    kind, completed = declaration.__name__, dict(settings)
    store = text_at(dataset, "typeProperties", "location", "type").removesuffix("Location")
    if not issubclass(declaration, FileDataset):
        completed.pop("storeSettings", None)
    elif store and not is_dynamic(store):
        name = f"{'Http' if store == 'HttpServer' else store}{side}Settings"
        completed["storeSettings"] = _typed(settings.get("storeSettings"), name)
    if has_format and kind in _WITH_FORMAT_SETTINGS[side]:
        typed = _typed(settings.get("formatSettings"), f"{kind}{side}Settings")
        completed["formatSettings"] = _with_archive_type(typed, dataset)
    elif has_format:
        completed.pop("formatSettings", None)
    return completed


def _with_archive_type(settings: Json, dataset: JsonObject) -> Json:
    own = object_at(dataset, "typeProperties")
    codec = text_at(own, "compression", "type") or text_at(own, "compressionCodec")
    if codec not in _ARCHIVES or not (archive := object_at(settings, "compressionProperties")):
        return settings
    return settings | {"compressionProperties": _typed(archive, f"{codec}ReadSettings")}


def _dataset(reference: Json, snapshot: Snapshot) -> JsonObject:
    found = snapshot.get("dataset", text_at(reference, "referenceName"))
    return found.properties if found else {}


def _typed(settings: Json, name: str) -> Json:
    written = object_at(settings)
    if is_dynamic(settings) or is_dynamic(written.get("type")) or written.get("type") == name:
        return settings
    return {"type": name} | _INITIAL.get(name, {}) | written | {"type": name}

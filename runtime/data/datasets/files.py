"""What every dataset of files has: a place in a store."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeVar
from urllib.parse import unquote

from pydantic import Field, ValidationError

from runtime.access.assignment import Assignment
from runtime.access.binding import Binding
from runtime.access.errors import ActivityError
from runtime.access.files import clean_path, join
from runtime.access.options import Options
from runtime.data.declarations import DatasetType, Endpoint
from runtime.data.opening import open_dataset, open_service
from runtime.data.stores.http import HttpStore
from runtime.data.stores.protocol import Store, StoreService
from runtime.documents.declarations import ResourceReference, fault_sentences
from runtime.documents.lenient import object_at
from runtime.expressions import JsonObject, JsonPath

Settings = TypeVar("Settings", bound=Options)

_PATH_KEYS = ("container", "fileSystem", "bucketName", "folderPath", "fileName", "relativeUrl")
_LEGACY_PATH_KEYS = (
    *_PATH_KEYS,
    "key",
    "prefix",
    "fileFilter",
    "modifiedDatetimeStart",
    "modifiedDatetimeEnd",
)


class Location(Options):
    unsupported = {"version": "Remove it to read the current version."}

    type: str = ""
    container: str = Field(default="", title="Container")
    file_system: str = Field(default="", title="File system")
    bucket_name: str = Field(default="", title="Bucket")
    folder_path: str = Field(default="", title="Folder")
    file_name: str = Field(default="", title="File")
    relative_url: str = Field(default="", title="Relative URL")


class FileDataset(DatasetType):
    """Files of any format, which is all that listing and deleting need to know."""

    family = "files"
    extension: ClassVar[str] = ""
    """Of a file that is written in this format."""

    location: Location

    def open(self, binding: Binding) -> "Dataset":
        location = self.location
        service = open_service(binding.service(), "files")
        assert isinstance(service.settings, StoreService)
        store = service.settings.open_store(service.binding)
        container = clean_path(location.container or location.file_system or location.bucket_name)
        folder, name = location.folder_path, location.file_name
        if location.relative_url:
            folder, _, name = unquote(location.relative_url.partition("?")[0]).rpartition("/")
            if isinstance(store, HttpStore):
                store.relative_url = location.relative_url
        written = object_at(binding.resource.properties, "typeProperties")
        return Dataset(
            binding,
            service.binding,
            self,
            store,
            container,
            store.locate(container, folder),
            clean_path(name),
            service.binding.blank_keys(service.written, (), service.settings.place_keys)
            + (
                binding.blank_keys(written, ("location",), _PATH_KEYS)
                if "location" in written
                else binding.blank_keys(written, (), _LEGACY_PATH_KEYS)
            ),
        )


@dataclass(frozen=True)
class Dataset(Endpoint):
    format: FileDataset
    store: Store
    container: str
    folder: str
    """From the store's root, so it starts with the container."""
    file_name: str
    blanks: list[str]
    """The keys, of its location or its linked service, that have a dynamic part which came out empty."""
    defaults: JsonObject = field(default_factory=dict)
    """What a legacy dataset says that today is for the activity to say, such as a wildcard."""
    implied_format: FileDataset | None = None
    """For a legacy dataset with no format, which is Binary unless its rows are needed."""

    def as_rows(self) -> "Dataset":
        return replace(self, format=self.implied_format) if self.implied_format else self

    def with_defaults(self, settings: Settings) -> Settings:
        if not self.defaults:
            return settings
        given = {
            key: value
            for key, value in settings.model_dump(by_alias=True, exclude_unset=True).items()
            if value != ""
        }
        return checked(type(settings), self.defaults | given, self.binding)

    def only_path(self) -> str:
        """For an activity that looks at one file or folder."""
        if self.defaults.keys() & {"wildcardFolderPath", "wildcardFileName", "prefix"}:
            raise ActivityError(f"{self.binding.title} has a wildcard or a prefix. Name one file or folder.")
        return join(self.folder, self.file_name)


def checked(model: type[Settings], values: JsonObject, binding: Binding) -> Settings:
    """For values whose expressions have been evaluated."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise ActivityError(fault_sentences(error, f"{binding.title}, ")) from None


def open_store(service: Binding) -> Store:
    settings = open_service(service, "files").settings
    assert isinstance(settings, StoreService)
    return settings.open_store(service)


def open_files(reference: ResourceReference, assignment: Assignment, place: JsonPath) -> Dataset:
    endpoint = open_dataset(reference, assignment, place)
    if not isinstance(endpoint, Dataset):
        raise ActivityError(
            f"{endpoint.binding.title} is of type {endpoint.binding.type}, and this needs files."
        )
    return endpoint

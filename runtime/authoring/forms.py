"""A declaration's fields, as a form shows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

from runtime.documents.declarations import Family, Form, Model, ResourceReference, Widget
from runtime.documents.lenient import replaced
from runtime.engine.plan import Graph
from runtime.expressions import Json, JsonObject, JsonPath, Template

# These follow from a field's type alone: a list of models, a dict of them, and a list of strings.
Control = Widget | Literal["table", "entries", "texts"]

_WIDGETS: dict[object, Widget] = {
    bool: "switch",
    int: "number",
    float: "number",
    str: "text",
    timedelta: "text",
    dict: "pairs",
    Literal: "choice",
    Template: "expression",
    Graph: "activities",
    ResourceReference: "reference",
}
_WIDGETS_OF_LISTS: dict[Control, Control] = {"choice": "choices", "reference": "references", "text": "texts"}
_CONTAINER_WIDGETS = ("activities", "cases")


class Served(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, frozen=True
    )


class FieldCondition(Served):
    path: list[str]
    values: list[str]


class FormField(Served):
    path: list[str]
    """From the root of the activity, or of the resource's document."""
    label: str
    help: str
    tab: str
    widget: Control
    required: bool
    dynamic: bool
    default: Json
    choices: list[str]
    reference_kind: str | None
    family: Family | None
    """The only family that a reference offers, or of dataset that any other field suits."""
    types: list[str]
    """If there are any, the field suits only a dataset that is of one, or whose linked service is."""
    not_for: list[str]
    """It suits no dataset that is of one of these types, or whose linked service is."""
    dataset: list[str] | None
    """The path of the reference to the dataset that the field must suit to be shown."""
    when: FieldCondition | None
    columns: list["FormField"]
    """For a table or entries, the fields of each row, with paths from the row."""


@dataclass(frozen=True)
class Declared:
    """A model's field, at any depth. It has the tab, family and types of what holds it, unless it names its own."""

    path: tuple[str, ...]
    info: FieldInfo
    type: Any
    form: Form
    tab: str
    required: bool

    @property
    def widget(self) -> Control | None:
        """None for a nested model, whose own fields take its place."""
        return self.form.widget or _widget(self.type)

    @property
    def default(self) -> Json:
        default = self.info.get_default(call_default_factory=True)
        return default if isinstance(default, str | int | float | list | dict) else None


def declared(
    model: type[Model], path: tuple[str, ...], within: Form, required: bool = True
) -> Iterator[Declared]:
    for name, info in model.model_fields.items():
        type_, hints = _unwrap(info.annotation)
        own = next((hint for hint in reversed([*hints, *info.metadata]) if isinstance(hint, Form)), Form())
        form = replace(
            own,
            family=own.family or within.family,
            types=own.types or within.types,
            not_for=own.not_for + within.not_for,
        )
        place = (*path, info.alias or to_camel(name))
        field = Declared(
            place, info, type_, form, form.tab or within.tab or "", required and info.is_required()
        )
        yield field
        if field.widget is None:
            yield from declared(type_, place, replace(form, tab=field.tab), field.required)


def form_of(fields: list[Declared]) -> list[FormField]:
    datasets = [field for field in fields if field.form.refers_to == "dataset"]

    def deciding_dataset(field: Declared) -> list[str] | None:
        if (
            not (datasets and (field.form.family or field.form.types or field.form.not_for))
            or field.form.refers_to
        ):
            return None
        return list(next((each for each in datasets if each.tab == field.tab), datasets[0]).path)

    return [
        FormField(
            path=list(field.path),
            label=field.info.title,
            help=field.info.description or "",
            tab=field.form.tab or ("Activities" if field.widget in _CONTAINER_WIDGETS else field.tab),
            widget=field.widget,
            required=field.required,
            dynamic=field.form.dynamic and field.widget not in _CONTAINER_WIDGETS,
            default=field.default,
            choices=_choices(field.type) or list(field.form.suggestions),
            reference_kind=field.form.refers_to,
            family=field.form.family,
            types=list(field.form.types),
            not_for=list(field.form.not_for),
            when=_condition(field),
            dataset=deciding_dataset(field),
            columns=_columns(field.type) if field.widget in ("table", "entries") else [],
        )
        for field in fields
        if field.info.title and field.widget
    ]


def with_initial_values(template: JsonObject, fields: list[Declared]) -> JsonObject:
    for each in fields:
        if (initial := [] if each.widget in _CONTAINER_WIDGETS else each.form.initial) is not None:
            template = replaced(template, each.path, initial)
    return template


def title_at(model: type[Model], path: JsonPath) -> str | None:
    return _titles(model).get(tuple(str(step).lower() for step in path))


def _condition(field: Declared) -> FieldCondition | None:
    if not field.form.when:
        return None
    key, *values = field.form.when
    *outwards, name = key.split("/")
    return FieldCondition(path=[*field.path[: -1 - len(outwards)], name], values=values)


@cache
def _titles(model: type[Model]) -> dict[tuple[str, ...], str | None]:
    return {tuple(map(str.lower, field.path)): field.info.title for field in declared(model, (), Form())}


def _unwrap(annotation: Any) -> tuple[Any, list[object]]:
    """The type inside `Annotated` and `| None`, and the hints on the way to it."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner, hints = _unwrap(arguments[0])
        return inner, [*hints, *arguments[1:]]
    if origin in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
        return _unwrap(next(argument for argument in arguments if argument is not NoneType))
    return annotation, []


def _widget(type_: Any) -> Control | None:
    kind = get_origin(type_) or type_
    if kind in (list, dict) and _columns(type_):
        return "table" if kind is list else "entries"
    if kind is list:
        return _WIDGETS_OF_LISTS.get(_widget(_item(type_)) or "json", "json")
    for base in getattr(kind, "__mro__", [kind]):
        if base in _WIDGETS:
            return _WIDGETS[base]
    return None if isinstance(kind, type) and issubclass(kind, Model) else "json"


def _columns(collection: Any) -> list[FormField]:
    row = _item(collection)
    is_model = isinstance(row, type) and issubclass(row, Model)
    columns = form_of(list(declared(row, (), Form()))) if is_model else []
    return sorted(columns, key=lambda column: column.path != ["name"])


def _choices(type_: Any) -> list[str]:
    if get_origin(type_) is list:
        return _choices(_item(type_))
    return [str(choice) for choice in get_args(type_) if choice != ""] if get_origin(type_) is Literal else []


def _item(collection: Any) -> Any:
    return _unwrap(next(reversed(get_args(collection)), Any))[0]

"""What a trigger type is. Its fields are the keys of `typeProperties`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, ValidationError

from runtime.access.options import Options
from runtime.documents.declarations import ResourceReference, fault_sentences
from runtime.documents.discovery import declared_in
from runtime.documents.lenient import object_at, text_at
from runtime.documents.resources import Resource, per_resource
from runtime.expressions import JsonObject, JsonPath


class TriggerError(Exception):
    """A trigger cannot do what was asked of it, and nothing has happened."""


@dataclass(frozen=True)
class Fault:
    path: JsonPath
    """From `typeProperties`."""
    message: str


class Trigger(Options):
    """The class's name is the type's name in ADF, and the first line of its docstring describes it."""

    label: ClassVar[str]
    gives: ClassVar[tuple[str, ...]]
    """The expressions with which parameters read a firing."""
    has_one_pipeline: ClassVar[bool] = False

    @property
    def zone_name(self) -> str:
        return "UTC"

    def summary(self) -> str:
        """When it fires, in a few words."""
        raise NotImplementedError

    def times_after(self, moment: int) -> Iterator[int]:
        """When it is due, in order. A trigger that waits for events has no such times."""
        return iter(())

    def faults(self) -> Iterator[Fault]:
        """What is wrong between fields that are each right."""
        return iter(())

    def beyond_limits(self) -> Iterator[Fault]:
        """What works here and ADF refuses."""
        return iter(())

    def obstacles(self, now: int) -> Iterator[Fault]:
        """What may be saved and published, but keeps it from being started."""
        return iter(())


class Target(Options):
    pipeline_reference: ResourceReference
    parameters: JsonObject = {}


class Targets(Options):
    """The part of `properties` that says what a trigger runs."""

    pipelines: list[Target] = []
    pipeline: Annotated[Target | None, BeforeValidator(lambda written: written or None)] = None


@dataclass(frozen=True)
class Definition:
    name: str
    trigger: Trigger
    targets: list[Target]

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def type(self) -> str:
        return type(self.trigger).__name__

    def obstacle(self, now: int) -> str:
        """Why it cannot be started, if there is a reason."""
        faults = (fault.message for fault in self.trigger.obstacles(now))
        return next(faults, "" if self.targets else "It has no pipeline to run.")


@cache
def trigger_types() -> dict[str, type[Trigger]]:
    """By lower-case name."""
    return {each.__name__.lower(): each for each in declared_in("runtime.triggers.types", Trigger)}


def declaration_of(resource: Resource) -> type[Trigger] | None:
    return trigger_types().get(text_at(resource.properties, "type").lower())


@per_resource
def definition_of(resource: Resource) -> Definition:
    declaration, title = declaration_of(resource), f'Trigger "{resource.name}"'
    if declaration is None:
        raise TriggerError(f"{title}: {unknown_type(resource)}")
    try:
        trigger = declaration.model_validate(object_at(resource.properties, "typeProperties"))
        written = Targets.model_validate(resource.properties)
    except ValidationError as error:
        raise TriggerError(fault_sentences(error, f"{title}, ")) from None
    if fault := next(trigger.faults(), None):
        raise TriggerError(f"{title}: {fault.message}")
    if declaration.has_one_pipeline:
        return Definition(resource.name, trigger, [written.pipeline] if written.pipeline else [])
    return Definition(resource.name, trigger, written.pipelines)


def unknown_type(resource: Resource) -> str:
    known = ", ".join(sorted(each.__name__ for each in trigger_types().values()))
    return f'The type "{text_at(resource.properties, "type")}" cannot fire here. These can: {known}.'


def scope_name(scope: str) -> str:
    """The name at the end of an Azure resource's id."""
    return scope.strip().rstrip("/").rpartition("/")[2]

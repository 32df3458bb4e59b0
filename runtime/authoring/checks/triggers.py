"""Triggers against their declarations, and against the triggers that they depend on."""

from collections import defaultdict
from collections.abc import Mapping
from operator import attrgetter

from runtime.authoring.checks.fields import model_faults
from runtime.authoring.checks.ordering import order
from runtime.authoring.checks.report import Report
from runtime.documents.lenient import object_at
from runtime.documents.references import Reference
from runtime.documents.resources import Resource
from runtime.documents.snapshot import Snapshot
from runtime.triggers.declarations import Targets, declaration_of, unknown_type
from runtime.triggers.times import BEGINNING_OF_TIME
from runtime.triggers.types.tumbling import TumblingWindowTrigger

_SETTINGS = ("properties", "typeProperties")


def check_fields(report: Report) -> None:
    resource = report.resource
    if resource.kind != "trigger" or not resource.properties.get("type"):
        return
    if (declaration := declaration_of(resource)) is None:
        report.add("unsupported-trigger", ("properties", "type"), unknown_type(resource), "warning")
        return
    for path, message in model_faults(Targets, resource.properties):
        report.add("malformed", ("properties", *path), message)
    used, unused = ("pipeline", "pipelines") if declaration.has_one_pipeline else ("pipelines", "pipeline")
    if resource.properties.get(unused):
        report.add(
            "malformed", ("properties", unused), f'This type of trigger reads "{used}", not "{unused}".'
        )
    written = object_at(resource.document, *_SETTINGS)
    if faults := model_faults(declaration, written):
        for path, message in faults:
            report.add("invalid-field", (*_SETTINGS, *path), message)
        return
    trigger = declaration.model_validate(written)
    errors = list(trigger.faults())
    for fault in errors:
        report.add("invalid-field", (*_SETTINGS, *fault.path), fault.message)
    for fault in trigger.beyond_limits():
        report.add("limit", (*_SETTINGS, *fault.path), fault.message, "limit")
    # Validation does not depend on the clock, so an end that has passed is not reported.
    for fault in () if errors else trigger.obstacles(BEGINNING_OF_TIME):
        report.add("cannot-start", (*_SETTINGS, *fault.path), fault.message, "warning")


def check_dependencies(reports: Mapping[Resource, Report], snapshot: Snapshot) -> None:
    needs: dict[Resource, dict[Resource, Reference]] = defaultdict(dict)
    for resource in filter(_has_windows, reports):
        for reference in resource.references:
            if reference.kind == "trigger" and (upstream := snapshot.get("trigger", reference.name)):
                needs[resource][upstream] = reference
                if not _has_windows(upstream):
                    message = (
                        f'"{upstream.name}" has no windows to wait for. Choose a tumbling window trigger.'
                    )
                    reports[resource].add("invalid-field", reference.place, message)
    for dependant, upstream, cycle in order(list(needs), needs.__getitem__, attrgetter("name"))[1]:
        message = f"Triggers may not depend on each other in a circle: {cycle}."
        reports[dependant].add("cycle", needs[dependant][upstream].place, message)


def _has_windows(resource: Resource) -> bool:
    return resource.kind == "trigger" and declaration_of(resource) is TumblingWindowTrigger

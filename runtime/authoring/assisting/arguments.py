"""The values of a resource's parameters: those of a stored run, and the defaults of the rest."""

import orjson

from runtime.access.secrets import Secrets
from runtime.authoring.assisting.recordings import Recording, is_masked
from runtime.documents.lenient import at, object_at
from runtime.documents.parameters import is_secure
from runtime.documents.pipelines import owner
from runtime.documents.resources import Resource
from runtime.engine.arguments import Arguments, converted_if_possible
from runtime.expressions import JsonObject


def arguments_of(resource: Resource, recording: Recording | None) -> Arguments:
    """The secure ones are named, and have no value."""
    given = (given_to(resource, recording) if recording else None) or {}
    arguments = Arguments.passed(resource, given, (), Secrets())
    declared = object_at(resource.properties, "parameters")
    arguments.secure |= {name.lower() for name, value in arguments.values.items() if is_masked(value)}
    arguments.secure |= {name.lower() for name, declaration in declared.items() if is_secure(declaration)}
    arguments.values = {
        name: value for name, value in arguments.values.items() if name.lower() not in arguments.secure
    }
    return arguments


def given_to(resource: Resource, recording: Recording) -> JsonObject | None:
    """For a dataset or a linked service, what an activity last passed it. None if the run shows no use of it."""
    pipeline = recording.pipeline
    if resource.kind == "pipeline":
        declared = object_at(pipeline.properties, "parameters")
        shown = recording.run.parameters
        return {name: converted_if_possible(text, declared.get(name)) for name, text in shown.items()}
    # An attempt's input has the fields of `typeProperties` and those beside it together.
    places = {
        node.name: [step for step in each.path[len(node.path) : -1] if step != "typeProperties"]
        for each in pipeline.references
        if (each.kind, each.name.lower()) == resource.key and (node := owner(pipeline, each.path))
    }
    attempt = next((each for each in recording.attempts(places) if each.input), None)
    if attempt is None:
        return None
    reference = at(orjson.loads(recording.whole(attempt).input or b"null"), *places[attempt.name])
    parameters = at(reference, "parameters") or {}
    return parameters if isinstance(reference, dict) and isinstance(parameters, dict) else None

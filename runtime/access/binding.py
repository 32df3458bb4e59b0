"""A dataset or linked service with values for its parameters, which flow down one level at a time."""

import contextlib
from collections.abc import Iterable
from typing import TypeVar

from pydantic import ValidationError

from runtime.access.assignment import Assignment
from runtime.access.blanks import blank_keys, blank_paths
from runtime.access.errors import ActivityError
from runtime.access.secrets import HIDDEN_CAUSE
from runtime.documents.declarations import Model, ResourceReference, fault_sentences
from runtime.documents.lenient import at, format_path, object_at, text_at
from runtime.documents.parameters import from_text, is_secure
from runtime.documents.resources import label
from runtime.documents.snapshot import MissingResourceError
from runtime.expressions import (
    Expression,
    ExpressionError,
    Json,
    JsonObject,
    JsonPath,
    Scope,
    Template,
    compile_expression,
    suggest,
)

Declared = TypeVar("Declared", bound=Model)


class Binding(Scope):
    def __init__(
        self, kind: str, reference: ResourceReference, assignment: Assignment, blanks: Iterable[str] = ()
    ) -> None:
        """`blanks` names the parameters whose values have a dynamic part that came out empty."""
        try:
            self.resource = assignment.snapshot.require(kind, reference.reference_name)
        except MissingResourceError as error:
            raise ActivityError(str(error)) from None
        self.assignment = assignment
        self.type = text_at(self.resource.properties, "type")
        self.title = f'{label(kind).capitalize()} "{self.resource.name}"'
        self._blanks = {name.lower() for name in blanks}
        self._parameters = self._bind(reference.parameters)

    def pipeline(self) -> JsonObject:
        return self.assignment.pipeline

    def item(self) -> Json:
        return self.assignment.item()

    def now(self) -> int:
        return self.assignment.now()

    def dataset(self) -> JsonObject:
        return self._parameters if self.resource.kind == "dataset" else super().dataset()

    def linked_service(self) -> JsonObject:
        return self._parameters if self.resource.kind == "linkedService" else super().linked_service()

    def resolve(self, written: Json) -> Json:
        secrets = self.assignment.secrets
        template = None
        try:
            template = Template(written)
            secrets.add([each.evaluate(self) for each in template.expressions if self._reads_secret(each)])
            return template.resolve(self)
        except ExpressionError as error:
            expressions = template.expressions if template else ()
            hidden = any(
                self._reads_secret(each) for each in expressions if error.expression in (each.text, None)
            )
            cause = HIDDEN_CAUSE if hidden else error
            raise ActivityError(f"{self._place(error.path)}: {cause}", "InvalidTemplate") from None

    def read(self, declaration: type[Declared], written: Json) -> Declared:
        try:
            return declaration.model_validate(self.resolve(written))
        except ValidationError as error:
            raise ActivityError(fault_sentences(error, f"{self.title}, ")) from None

    def blank_keys(self, written: Json, place: JsonPath, keys: Iterable[str]) -> list[str]:
        return blank_keys(blank_paths(written, self, self._blanks), place, keys)

    def service(self) -> "Binding":
        """A dataset's linked service."""
        written = self.resource.properties.get("linkedServiceName")
        if not written:
            raise ActivityError(f"{self.title} has no linked service. Give it a linkedServiceName.")
        if isinstance(written, str):
            written = {"referenceName": written}
        reference = self.read(ResourceReference, written)
        blanks = self.blank_keys(written, ("parameters",), reference.parameters)
        return Binding("linkedService", reference, self.assignment, blanks)

    def _bind(self, given: JsonObject) -> JsonObject:
        declared = object_at(self.resource.properties, "parameters")
        unused = {name.lower(): name for name in given}
        values, defaulted = {}, []
        for name, declaration in declared.items():
            if spelling := unused.pop(name.lower(), None):
                value = given[spelling]
            else:
                defaulted.append(name)
                value = at(declaration, "defaultValue")
                if value is None:
                    continue
            if is_secure(declaration) or is_secure(value):
                value = value.get("value") if is_secure(value) else value
                self.assignment.secrets.add(value)
            try:
                values[name] = from_text(value, declaration)
            except ValueError as error:
                raise ActivityError(f'{self.title}, parameter "{name}" is wrong:', reply=str(error)) from None
        # A leftover value is harmless, unless it was meant for a parameter that now has its default.
        for name in unused.values():
            if hint := suggest(name, defaulted):
                raise ActivityError(f'{self.title} has no parameter "{name}".{hint}')
        return values

    def _reads_secret(self, expression: Expression) -> bool:
        """What is made from a secret is one too, and no mask for the original would find it."""
        secrets = self.assignment.secrets
        for read in expression.reads if secrets.known else ():
            with contextlib.suppress(ExpressionError):
                value = compile_expression(f"@{read.source}").evaluate(self)
                if secrets.mask(value) is not value:
                    return True
        return False

    def _place(self, path: JsonPath) -> str:
        return f"{self.title}, {format_path(path)}" if path else self.title

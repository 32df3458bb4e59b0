"""A run's variables and its return value."""

from collections.abc import Callable
from dataclasses import dataclass

import orjson

from runtime.access.errors import ActivityError
from runtime.access.secrets import MASK
from runtime.documents.lenient import at
from runtime.documents.parameters import declared_type
from runtime.engine.arguments import converted_if_possible
from runtime.engine.values import too_large
from runtime.expressions import MAX_VALUE_SIZE, ExpressionError, Json, JsonObject, suggest, type_name

_EMPTY: JsonObject = {"String": "", "Integer": 0, "Float": 0.0, "Boolean": False, "Array": [], "Object": {}}


@dataclass(slots=True)
class Variable:
    name: str
    type: str
    value: Json
    secure: bool = False
    size: int = 0
    growing: bool = False
    """Whether its list is its own, to append to. Until then the list may be shared, and must not change."""


class Variables:
    def __init__(self, declarations: JsonObject, on_change: Callable[[], None]) -> None:
        self._by_name = {name.lower(): _initial(name, each) for name, each in declarations.items()}
        self._on_change = on_change
        self._size = 0
        self.any_secure = False
        self.return_value: JsonObject | None = None
        self.returns_secure = False

    def get(self, name: str) -> Variable:
        if variable := self._by_name.get(name.lower()):
            return variable
        names = (variable.name for variable in self._by_name.values())
        raise ExpressionError(f'There is no variable "{name}".{suggest(name, names)}')

    def is_secure(self, name: str | None) -> bool:
        """With no name, whether any might be."""
        if name is None:
            return self.any_secure
        variable = self._by_name.get(name.lower())
        return bool(variable and variable.secure)

    def set(self, name: str, value: Json, *, secure: bool) -> None:
        variable = self.get(name)
        given = type_name(value)
        if given != variable.type and (variable.type, given) not in (
            ("String", "Null"),
            ("Float", "Integer"),
        ):
            fix = " Convert it with string()." if variable.type == "String" else ""
            raise ActivityError(
                f"The variable '{variable.name}' of type '{variable.type}' cannot be initialized or updated "
                f"with value of type '{given}'.{fix}"
            )
        self._resize(variable, len(orjson.dumps(value)))
        variable.value, variable.secure, variable.growing = value, secure, False
        self.any_secure |= secure
        self._on_change()

    def append(self, name: str, value: Json, *, secure: bool, from_end: int = 0) -> None:
        variable = self.get(name)
        if not isinstance(variable.value, list):
            raise ActivityError(f"The variable '{variable.name}' is of type '{variable.type}', not 'Array'.")
        self._resize(variable, variable.size + len(orjson.dumps(value)) + 1)
        if not variable.growing:
            variable.value, variable.growing = list(variable.value), True
        variable.value.insert(len(variable.value) - from_end, value)
        variable.secure |= secure
        self.any_secure |= secure
        self._on_change()

    def set_return_value(self, value: JsonObject, *, secure: bool) -> None:
        self.return_value, self.returns_secure = value, secure

    def shown(self) -> JsonObject:
        return {each.name: MASK if each.secure else each.value for each in self._by_name.values()}

    def _resize(self, variable: Variable, size: int) -> None:
        if self._size + size - variable.size > MAX_VALUE_SIZE:
            raise too_large(f"With this value in '{variable.name}', what the variables hold")
        self._size += size - variable.size
        variable.size = size


def _initial(name: str, declaration: Json) -> Variable:
    kind = declared_type(declaration) or "String"
    default = at(declaration, "defaultValue")
    value = _EMPTY[kind] if default in (None, "") else converted_if_possible(default, declaration)
    return Variable(name, kind, value)

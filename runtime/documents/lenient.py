"""Reading documents whose shape nobody has checked yet. Validation reports what these pass over."""

from collections.abc import Iterator
from itertools import accumulate

from runtime.expressions import Json, JsonObject, JsonPath


def at(value: Json, *path: str | int) -> Json:
    """What lies at the end of a path, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and -len(value) <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def along(value: Json, path: tuple[str | int, ...]) -> list[Json]:
    """The value, then what lies at each step of a path."""
    return list(accumulate(path, at, initial=value))


def object_at(value: Json, *path: str | int) -> JsonObject:
    found = at(value, *path)
    return found if isinstance(found, dict) else {}


def list_at(value: Json, *path: str | int) -> list[Json]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def text_at(value: Json, *path: str | int) -> str:
    found = at(value, *path)
    return found if isinstance(found, str) else ""


def texts_in(value: Json, path: JsonPath = ()) -> Iterator[tuple[JsonPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(child, (*path, key))


def replaced(value: Json, path: tuple[str | int, ...], new: Json) -> Json:
    """A copy with `new` at the end of a path, or where the path runs into something that cannot hold it."""
    if path and isinstance(value, dict) and isinstance(key := path[0], str):
        return value | {key: replaced(value.get(key, {}), path[1:], new)}
    if path and isinstance(value, list) and isinstance(index := path[0], int):
        return [*value[:index], replaced(at(value, index), path[1:], new), *value[index + 1 :]]
    return new


def format_path(path: tuple[str | int, ...]) -> str:
    """`("activities", 2, "name")` as `activities[2].name`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")

"""Bytes to a JSON document and back, in the style that the file already had."""

import contextlib
import json
import math
import re
from dataclasses import dataclass

import orjson

from runtime.documents.comments import blank_out
from runtime.documents.splicing import splice
from runtime.expressions import Json, JsonObject

MAX_DOCUMENT_SIZE = 16 * 2**20
MAX_DEPTH = 200
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


class DocumentError(Exception):
    """A factory, or a file in it, cannot be used as it is."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def check_size(content: bytes) -> None:
    if len(content) > MAX_DOCUMENT_SIZE:
        raise DocumentError(f"The file is larger than the limit of {MAX_DOCUMENT_SIZE >> 20} MB.")


def parse(content: bytes) -> JsonObject:
    check_size(content)
    # Most files are plain JSON that is too small to be too deep, with no number that orjson would round.
    is_small = content.count(b"{") + content.count(b"[") <= MAX_DEPTH
    if is_small and b"0" * 19 not in content.translate(_DIGITS_AS_ZERO):
        with contextlib.suppress(orjson.JSONDecodeError):
            if isinstance(plain := orjson.loads(content), dict):
                return plain
    try:
        document = json.loads(blank_out(_decode(content)), strict=False)
    except json.JSONDecodeError as error:
        raise _explained(error) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DocumentError("The text is not UTF-8. Save the file as UTF-8.", line) from None
    except RecursionError:
        raise DocumentError(_TOO_DEEP) from None
    except ValueError:
        raise DocumentError(_TOO_LARGE) from None
    if not isinstance(document, dict):
        raise DocumentError("The file must hold one JSON object, in braces.", 1)
    check_values(document)
    return document


def _decode(content: bytes) -> str:
    return content.decode(json.detect_encoding(content))


_TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep."
_TOO_LARGE = "A number is NaN, infinite or beyond 64 bits."
_SPACE = " \t\r\n"
# By how the text starts at the fault.
_CAUSES = {
    ("#",): "a comment starts with //",
    ("/*",): "the comment has no closing */",
    ("<<<<<<<", "=======", ">>>>>>>"): "a merge conflict is unresolved",
    ("'", "\u2018", "\u2019", "\u201c", "\u201d"): 'JSON needs straight double quotes (")',
    ("```",): "remove the Markdown fence (```)",
    (
        "\xa0",
        "\u200b",
        "\u202f",
        "\ufeff",
    ): "remove the no-break or invisible space, as pasted from a web page",
    ("...", "\u2026"): "fill in or remove the ellipsis",
}


def check_values(value: Json, depth_left: int = MAX_DEPTH) -> None:
    """Refuse what Python's parser lets through but no other JSON reader takes."""
    if isinstance(value, dict | list):
        if not depth_left:
            raise DocumentError(_TOO_DEEP)
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            if not (isinstance(child, str) and child.isascii()):
                check_values(child, depth_left - 1)
    elif isinstance(value, str):
        if half := re.search("[\ud800-\udfff]", value):
            raise DocumentError(f"The escape {half[0]!a} is half of a surrogate pair.")
    elif value and not (math.isfinite(value) if isinstance(value, float) else -(2**63) <= value < 2**64):
        raise DocumentError(_TOO_LARGE)


def _explained(error: json.JSONDecodeError) -> DocumentError:
    """The message quotes nothing, since what stands there may be a password."""
    rest = error.doc[error.pos :].lstrip(_SPACE)
    if not error.doc.strip():
        return DocumentError("The file is empty.", 1)
    if not rest:
        cause = "the file ends before the document does"
    elif error.msg.startswith("Invalid \\"):
        cause = "write a backslash as \\\\"
    else:
        pythons = f"{error.msg[0].lower()}{error.msg[1:]}".removesuffix(" at").removesuffix(" starting")
        cause = next((cause for starts, cause in _CAUSES.items() if rest.startswith(starts)), pythons)
    return DocumentError(f"Not valid JSON at column {error.colno}: {cause}.", error.lineno)


@dataclass(frozen=True)
class Style:
    """How a file is laid out. The defaults are those of ADF's git mode."""

    encoding: str = "utf-8"
    indent: str | None = "\t"
    colon: str = ": "
    newline: str = "\n"
    ending: str = ""
    ascii_only: bool = False

    @classmethod
    def of(cls, content: bytes) -> "Style":
        text = blank_out(_decode(content))
        indent = re.search(r"\n([ \t]*)\S", text.strip())
        colon = re.match(r'\s*\{\s*"[^"]*"( *: *)', text)
        return cls(
            encoding=json.detect_encoding(content),
            indent=indent[1] if indent else None,
            colon=colon[1] if colon else ": ",
            newline="\r\n" if "\r\n" in text else "\n",
            ending=text[len(text.rstrip()) :],
            ascii_only=text.isascii() and bool(re.search(r"(?<!\\)\\u(?!00[0-7])", text)),
        )

    @property
    def space(self) -> str:
        """What follows a comma within a line."""
        return "" if self.colon == ":" else " "

    def format(self, value: Json) -> str:
        comma = "," + (self.space if self.indent is None else "")
        text = json.dumps(
            value, indent=self.indent, separators=(comma, self.colon), ensure_ascii=self.ascii_only
        )
        return text.replace("\n", self.newline)

    def dump(self, document: JsonObject) -> bytes:
        check_values(document)
        return (self.format(document) + self.ending).encode(self.encoding)


def rewrite(content: bytes, document: JsonObject) -> bytes:
    """The file's bytes after an edit. If the document is unchanged, so are they."""
    old, style = parse(content), Style.of(content)
    check_values(document)
    text = _decode(content)
    bare = blank_out(text)
    start, end = bare.index("{"), bare.rindex("}") + 1
    edited = text[:start] + splice(text[start:end], old, document, style) + text[end:]
    return content if edited == text else edited.encode(style.encoding)

"""The values that templates take from outside, and which of them an import still needs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from runtime.documents.lenient import at, list_at, object_at, text_at, texts_in
from runtime.documents.parameters import from_text
from runtime.documents.text import DocumentError
from runtime.expressions import Json, suggest, text_of

_STAND_INS: dict[str, Json] = {"int": 0, "bool": False, "array": [], "object": {}, "secureobject": {}}
_MISSING = object()


@dataclass(frozen=True)
class Question:
    """A value that the user may give."""

    name: str
    description: str = ""
    secure: bool = False
    choices: tuple[str, ...] = ()
    value: str | None = None
    """What is used now. None if there is nothing, and empty for a secret."""
    required: bool = False


class Inputs:
    """A missing value gets a stand-in, so that one pass finds them all. Whoever uses a result judges it."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        self._answers = answers
        self._by_lower_name = {name.lower(): text for name, text in answers.items()}
        self.known: set[str] = set()
        self.questions: dict[str, Question] = {}
        self.secrets: set[str] = set()
        self.read: set[Question] = set()
        """What the evaluation in progress has read."""

    def answer(self, name: str) -> str | None:
        self.known.add(name)
        return self._by_lower_name.get(name.lower())

    def take(self, name: str, declaration: Json, fallback: Json = _MISSING, stand_in: str = "") -> Json:
        """The user's answer, or else the fallback, or else a stand-in."""
        kind, answer = text_at(declaration, "type").lower(), self.answer(name)
        secure, allowed = kind.startswith("secure"), list_at(declaration, "allowedValues")
        choices = (
            ("true", "false") if kind == "bool" else () if kind == "array" else tuple(map(text_of, allowed))
        )
        try:
            value = fallback if answer is None else answer
            if not (secure and value == ""):
                value = from_text(value, {"type": kind.removeprefix("secure")})
        except ValueError as error:
            raise DocumentError(f'The value of "{name}" is wrong: {error}.') from None
        description = text_at(declaration, "metadata", "description") or text_at(declaration, "metadata")
        question = Question(name, description, secure, choices)
        # ADF's own parameters files have an empty text for each secret.
        if value is _MISSING or (secure and value == ""):
            self.read.add(question)
            return _STAND_INS.get(kind, stand_in or name)
        shown = text_of(value).lower() if isinstance(value, bool) else text_of(value)
        if choices and value is not None and shown.lower() not in map(str.lower, choices):
            raise DocumentError(f'The value of "{name}" must be one of: {", ".join(choices)}.')
        if secure:
            self.secrets.update(text for _, text in texts_in(value) if text)
        self.read.add(replace(question, value="" if secure else shown))
        return value

    @contextmanager
    def watching(self) -> Iterator[set[Question]]:
        outer, inner = self.read, set[Question]()
        self.read = inner
        try:
            yield inner
        finally:
            self.read = outer
            outer |= inner

    def ask(self, question: Question) -> None:
        if question.required or question.name not in self.questions:
            self.questions[question.name] = question

    def refuse_unknown_answers(self) -> None:
        known = {name.lower() for name in self.known}
        for name in self._answers:
            if name.lower() not in known:
                raise DocumentError(f'Nothing here has a parameter "{name}".{suggest(name, self.known)}')

    def masked(self, message: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            message = message.replace(secret, "***")
        return message


def default_of(declaration: Json) -> Json:
    """A fallback for `Inputs.take`."""
    return object_at(declaration).get("defaultValue", None if at(declaration, "nullable") else _MISSING)

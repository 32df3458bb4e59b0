"""The four roles. Each may do all that those before it may."""

from enum import StrEnum


class Role(StrEnum):
    VIEWER = "viewer"
    OPERATOR = "operator"
    AUTHOR = "author"
    ADMINISTRATOR = "administrator"

    @property
    def rank(self) -> int:
        return list(Role).index(self)

    @property
    def with_article(self) -> str:
        return f"{'a' if self is Role.VIEWER else 'an'} {self}"

    def includes(self, other: "Role") -> bool:
        return self.rank >= other.rank

    def capped_by(self, other: "Role") -> "Role":
        return other if self.includes(other) else self

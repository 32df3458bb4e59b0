"""Comments and trailing commas, which ARM templates and hand-written files have."""

import re

_COMMENT = r"//[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/"
_CLOSES = rf"(?:\s++|{_COMMENT})*+[\]}}]"
# One match passes over all the plain JSON up to the next thing to blank, so a file without any is one match.
_NEXT = re.compile(
    rf'(?P<plain>(?:[^"/,]++|"(?:[^"\\]++|\\.)*+"|,(?!{_CLOSES}))*+)(?:(?P<extra>{_COMMENT}|,)|(?P<rest>.*+))',
    re.DOTALL,
)


def blank_out(text: str) -> str:
    """The text with spaces in their place, so that all else keeps its line and column."""
    return _NEXT.sub(_blanked, text)


def _blanked(match: re.Match[str]) -> str:
    plain, extra = match["plain"], match["extra"]
    if not extra or (extra == "," and plain.rstrip().endswith(("[", "{", ","))):
        return match[0]
    return plain + re.sub(r"[^\r\n]", " ", extra)

"""What a request touched, as the audit trail names it."""

from django.http import HttpRequest, HttpResponse
from django.urls import ResolverMatch

from designer.accounts import audit
from runtime.documents.resources import LAYOUT, label


def subject_of(request: HttpRequest, match: ResolverMatch, response: HttpResponse) -> str:
    """The files that it changed, or else what the view says and the names in its address."""
    if files := _changed_files(getattr(response, "data", None)):
        return files
    given = audit.subject_given(request)
    named = [str(part) for part in match.kwargs.values() if part and str(part).lower() not in given.lower()]
    return " ".join([given, *named]).strip()


def _changed_files(reply: object) -> str:
    if not (isinstance(reply, dict) and "inverse" in reply):
        return ""
    files = [each for each in reply["resources"] if each["kind"] != LAYOUT] or reply["resources"]
    return ", ".join(
        f"{label(each['kind'])} {each['name']}{'' if each['etag'] else ' (removed)'}" for each in files
    )

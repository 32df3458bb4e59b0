"""The studio's one page."""

import json
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from designer import bundle
from designer.accounts.own_views import describe

View = Callable[[HttpRequest], HttpResponse]

# Mantine, React Flow and CodeMirror all set styles inline. Scripts get no such leave.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = _POLICY
        return response

    return middleware


@never_cache
@require_safe
def studio(request: HttpRequest) -> HttpResponse:
    if not bundle.MANIFEST.exists():
        return HttpResponse("The page is not built. Run: make page", "text/plain", status=503)
    entry = json.loads(bundle.MANIFEST.read_bytes())["src/main.tsx"]
    return render(request, "studio.html", {"entry": entry, "me": describe(request)})

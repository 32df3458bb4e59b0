import logging

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from designer.runs import database
from designer.runs.host import current_host
from designer.runs.models import Run


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """It is open to anyone, so it does not say what is wrong."""
    if _can_read_history() and current_host().is_well():
        return HttpResponse("ok", "text/plain")
    return HttpResponse("unavailable", "text/plain", status=503)


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    from prometheus_client.exposition import choose_encoder

    from designer.operations.metrics import Metrics

    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(Metrics()), content_type)


def _can_read_history() -> bool:
    try:
        database.require_file()
        Run.objects.exists()
    except DatabaseError as error:
        logging.getLogger(__name__).error("The health check cannot read the database: %s", error)
        return False
    return True

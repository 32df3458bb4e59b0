import re
from functools import cached_property

from django.urls import URLPattern
from django.urls.resolvers import RegexPattern
from django.views import View

from designer.azure import factories, resources, runs, triggers

_FACTORIES = r"(?:/resourceGroups/[^/]+)?/providers/Microsoft\.DataFactory/factories"
_NAME, _ID = "(?P<name>[^/]+)", "(?P<id>[^/]+)"
_KIND = f"(?P<plural>{'|'.join(resources.KINDS)})"


class _AnyCase(RegexPattern):
    """Azure matches paths whatever their case, and its own clients mix them. Django refuses an inline flag."""

    @cached_property
    def regex(self) -> re.Pattern[str]:  # type: ignore[override]
        return re.compile(str(self), re.IGNORECASE | re.ASCII)


def _route(name: str, below: str, view: type[View]) -> URLPattern:
    pattern = _AnyCase(f"^subscriptions/[^/]+{below}/?$", f"azure-{name}", is_endpoint=True)
    return URLPattern(pattern, view.as_view(), name=pattern.name)


urlpatterns = [
    _route("resource-group", f"/resourceGroups/{_NAME}", factories.ResourceGroup),
    _route("factories", _FACTORIES, factories.Factories),
    _route("factory", f"{_FACTORIES}/{_NAME}", factories.OneFactory),
    *(
        _route(name, f"{_FACTORIES}/[^/]+/{below}", view)
        for name, below, view in [
            ("global-parameter-sets", "globalParameters", factories.GlobalParameterSets),
            ("global-parameters", "globalParameters/[^/]+", factories.GlobalParameters),
            ("resources", _KIND, resources.Resources),
            ("resource", f"{_KIND}/{_NAME}", resources.OneResource),
            ("create-run", f"pipelines/{_NAME}/createRun", runs.CreateRun),
            ("query-runs", "queryPipelineRuns", runs.QueryRuns),
            ("run", f"pipelineruns/{_ID}", runs.OneRun),
            ("cancel-run", f"pipelineruns/{_ID}/cancel", runs.CancelRun),
            ("query-activity-runs", f"pipelineruns/{_ID}/queryActivityruns", runs.QueryActivityRuns),
            ("switch-trigger", f"triggers/{_NAME}/(?P<verb>start|stop)", triggers.Switch),
            (
                "subscribe",
                f"triggers/{_NAME}/(?P<verb>subscribeTo|unsubscribeFrom)Events",
                triggers.Subscription,
            ),
            ("subscription", f"triggers/{_NAME}/getEventSubscriptionStatus", triggers.Subscription),
            ("query-triggers", "querytriggers", triggers.QueryTriggers),
            ("query-trigger-runs", "queryTriggerRuns", triggers.QueryTriggerRuns),
            (
                "steer-trigger-run",
                f"triggers/{_NAME}/triggerRuns/{_ID}/(?P<verb>rerun|cancel)",
                triggers.SteerRun,
            ),
        ]
    ),
]

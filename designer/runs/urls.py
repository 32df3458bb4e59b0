from django.urls import path

from designer.runs import views
from designer.runs.consumer import RunConsumer
from designer.runs.screen_consumers import RunListConsumer, RunScreenConsumer

urlpatterns = [
    path("", views.Runs.as_view()),
    path("<str:id>/", views.OneRun.as_view()),
    path("<str:id>/cancel/", views.Cancel.as_view()),
    path("<str:id>/pipeline/", views.Drawing.as_view()),
    path("<str:id>/trail/", views.Trail.as_view()),
    path("<str:id>/activity-runs/", views.ActivityRuns.as_view()),
    path("<str:id>/activity-runs/<uuid:activityRunId>/", views.OneActivityRun.as_view()),
]

sockets = [
    path("ws/runs/", RunListConsumer.as_asgi()),
    path("ws/runs/<str:run_id>/", RunConsumer.as_asgi()),
    path("ws/runs/<str:run_id>/screen/", RunScreenConsumer.as_asgi()),
]

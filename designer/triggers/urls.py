from django.urls import path

from designer.triggers import views

urlpatterns = [
    path("triggers/", views.listed),
    path("triggers/<str:name>/state/", views.state),
    path("triggers/<str:name>/start/", views.start),
    path("triggers/<str:name>/stop/", views.stop),
    path("trigger-preview/", views.preview),
    path("trigger-runs/", views.runs),
    path("trigger-runs/<str:id>/rerun/", views.rerun),
    path("trigger-runs/<str:id>/cancel/", views.cancel),
    path("events/<str:topic>/", views.post_events),
]

from django.urls import path

from designer.refactoring import views

urlpatterns = [
    path("containers/", views.containers),
    path("wrap/", views.wrap),
    path("extract/", views.extract),
    path("run-when-any/", views.run_when_any),
    path("run-only-if/", views.run_only_if),
]

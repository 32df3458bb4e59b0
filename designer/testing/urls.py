from django.urls import path

from designer.testing import views

urlpatterns = [path("", views.Tests.as_view()), path("run/", views.run)]

from django.urls import path

from designer.revisions import views

urlpatterns = [
    path("deleted/", views.deleted),
    path("<str:kind>/<str:name>/", views.history),
    path("<str:kind>/<str:name>/<str:version>/", views.comparison),
    path("<str:kind>/<str:name>/<str:version>/restore/", views.restore),
]

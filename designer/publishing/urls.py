from django.urls import path

from designer.publishing import unpublished, views

urlpatterns = [
    path("", views.Publish.as_view()),
    path("changes/", unpublished.changes),
    path("pipelines/<str:name>/", unpublished.pipeline),
    path("versions/", views.listed),
    path("versions/<int:number>/", views.changes),
    path("versions/<int:number>/roll-back/", views.roll_back),
]

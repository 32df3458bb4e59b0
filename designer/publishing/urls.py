from django.urls import path

from designer.publishing import views

urlpatterns = [
    path("", views.Publish.as_view()),
    path("versions/", views.listed),
    path("versions/<int:number>/", views.changes),
    path("versions/<int:number>/roll-back/", views.roll_back),
]

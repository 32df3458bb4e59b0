from django.urls import path

from designer.assisting import views

urlpatterns = [
    path("review/", views.review),
    path("suggestions/", views.suggestions),
    path("signature/", views.signature),
]

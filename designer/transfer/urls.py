from django.urls import path

from designer.transfer import views

urlpatterns = [
    path("import/", views.import_files),
    path("import/preview/", views.preview_import),
    path("export/", views.export_files),
    path("export/arm/", views.export_arm),
    path("export/arm/preview/", views.preview_arm_export),
]

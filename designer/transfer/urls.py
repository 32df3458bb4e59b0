from django.urls import path

from designer.transfer import views

urlpatterns = [path("import/", views.import_files), path("export/", views.export_files)]

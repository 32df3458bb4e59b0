from django.urls import path

from designer import clipboard
from designer.editing import credentials, finding, organizing, studio
from designer.editing.documents import DocumentView

_KINDS = {
    "pipelines": "pipeline",
    "datasets": "dataset",
    "linked-services": "linkedService",
    "triggers": "trigger",
    "dataflows": "dataflow",
}

urlpatterns = [
    *(path(f"{plural}/<str:name>/", DocumentView.as_view(kind=kind)) for plural, kind in _KINDS.items()),
    path("factory/", studio.factory),
    path("resources/<str:kind>/<str:name>/", studio.resource),
    path("resources/<str:kind>/<str:name>/related/", studio.related),
    path("changes/", studio.change),
    path("rename/", studio.rename),
    path("factory/create/", organizing.create_factory_file),
    path("duplicate/", organizing.duplicate),
    path("move/", organizing.move),
    path("move-folder/", organizing.move_folder),
    path("search/", finding.search),
    path("usages/", finding.usages),
    path("paste/", clipboard.paste),
    path("catalog/", studio.types),
    path("catalog/complete/", studio.complete),
    path("catalog/complete-dataset/", studio.complete_dataset),
    path("stand-ins/", studio.stand_ins),
    path("conceal/", credentials.conceal),
    path("conceal/stand-in/", credentials.conceal_stand_in),
    path("problems/", studio.problems),
]

from django.urls import path

from designer.debugging import pins, session, starting

urlpatterns = [
    path("debug-runs/", starting.debug),
    path("pins/", pins.Pins.as_view()),
    path("runs/<str:id>/rerun/", starting.rerun),
    path("runs/<str:id>/alone/", starting.alone),
    path("runs/<str:id>/debugger/", session.Session.as_view()),
    path("runs/<str:id>/debugger/watch/", session.watch),
    path("runs/<str:id>/debugger/variable/", session.set_variable),
]

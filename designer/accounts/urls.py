from django.urls import path

from designer.accounts import audit_views, own_views, user_views

urlpatterns = [
    path("me/", own_views.me),
    path("me/password/", own_views.password),
    path("tokens/", own_views.Tokens.as_view()),
    path("tokens/<int:id>/", own_views.revoke),
    path("users/", user_views.Users.as_view()),
    path("users/<str:name>/", user_views.OneUser.as_view()),
    path("audit/", audit_views.entries),
]

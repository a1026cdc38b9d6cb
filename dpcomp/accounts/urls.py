from django.contrib.auth.views import LogoutView
from django.urls import path

from dpcomp.accounts import views
from dpcomp.accounts.limits import unlimited

urlpatterns = [
    path("", views.account, name="account"),
    path("sign-up/", views.sign_up, name="sign-up"),
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-in/<str:signed>", views.follow_link, name="sign-in-link"),
    path("sign-out/", unlimited(LogoutView.as_view()), name="sign-out"),
    path("password/", views.change_password, name="change-password"),
    path("tokens/<int:pk>/revoke", views.revoke_token, name="revoke-token"),
]

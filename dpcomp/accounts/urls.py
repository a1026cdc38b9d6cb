from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from dpcomp.accounts.views import follow_link

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-in/<str:signed>", follow_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
]

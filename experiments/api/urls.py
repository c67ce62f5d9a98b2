from django.urls import path

from experiments.api import views

urlpatterns = [
    path("answers/", views.Answers.as_view()),
    path("step/", views.Step.as_view()),
    path("exit/", views.Exit.as_view()),
    path("studies/<slug:slug>/participants/", views.Participants.as_view()),
]

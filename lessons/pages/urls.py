from django.urls import path

from lessons.pages.views import course, lesson, runs

urlpatterns = [
    path("", course.show, name="course"),
    path("lessons/<slug:slug>/", lesson.show, name="lesson"),
    path("lessons/<slug:slug>/runs/", runs.create, name="create_run"),
    path("runs/<uuid:id>/", runs.show, name="run"),
]

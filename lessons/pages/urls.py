from django.urls import include, path

from lessons.pages.views import course, download, drafts, glossary, help, history, lesson, runs

for_a_lesson = [
    path("", lesson.show, name="lesson"),
    path("runs/", runs.create, name="create_run"),
    path("draft/", drafts.draft, name="draft"),
    path("snapshots/", drafts.keep, name="snapshots"),
    path("history/", history.show, name="history"),
    path("history/<uuid:id>/", history.compare_run, name="compare_run"),
    path("history/<int:id>/", history.compare_snapshot, name="compare_snapshot"),
    path("hints/", help.hints, name="hints"),
    path("solution/", help.solution, name="solution"),
    path("download/", download.project, name="download"),
    path("reset/", course.reset_lesson, name="reset_lesson"),
]

urlpatterns = [
    path("", course.show, name="course"),
    path("glossary/", glossary.show, name="glossary"),
    path("tracks/<slug:slug>/reset/", course.reset_track, name="reset_track"),
    path("lessons/<slug:slug>/", include(for_a_lesson)),
    path("runs/<uuid:id>/", runs.show, name="run"),
]

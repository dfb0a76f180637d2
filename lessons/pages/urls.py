from django.urls import include, path

from lessons.pages.views import (
    comparison,
    course,
    download,
    drafts,
    glossary,
    help,
    history,
    lesson,
    libraries,
    playground,
    playing,
    project,
    runs,
    search,
    sharing,
    stepping,
)

for_a_workbench = [
    path("draft/", drafts.draft, name="draft"),
    path("snapshots/", drafts.keep, name="snapshots"),
    path("history/", history.show, name="history"),
    path("history/<uuid:id>/", history.compare_run, name="compare_run"),
    path("history/<int:id>/", history.compare_snapshot, name="compare_snapshot"),
    path("download/", download.archive, name="download"),
]

for_a_lesson = [
    *for_a_workbench,
    path("", lesson.show, name="lesson"),
    path("runs/", runs.create, name="create_run"),
    path("hints/", help.hints, name="hints"),
    path("solution/", help.solution, name="solution"),
    path("reset/", course.reset_lesson, name="reset_lesson"),
]

for_a_project = [
    *for_a_workbench,
    path("", project.show, name="project"),
    path("runs/", project.run, name="run_project"),
    path("runs/<uuid:id>/repeat/", project.repeat, name="repeat_run"),
    path("setup/", project.set_up, name="set_up_project"),
    path("rename/", playground.rename, name="rename_project"),
    path("delete/", playground.delete, name="delete_project"),
]

urlpatterns = [
    path("", course.show, name="course"),
    path("glossary/", glossary.show, name="glossary"),
    path("search/", search.show, name="search"),
    path("libraries/<slug:version>/", libraries.index, name="libraries"),
    path("libraries/<slug:version>/<slug:library>.json", libraries.stubs, name="library"),
    path("tracks/<slug:slug>/reset/", course.reset_track, name="reset_track"),
    path("lessons/<slug:slug>/", include(for_a_lesson)),
    path("runs/<uuid:id>/compare/", comparison.show, name="compare_runs"),
    path("runs/<uuid:id>/", runs.show, name="run"),
    path("runs/<uuid:id>/views/", runs.views, name="run_views"),
    path("runs/<uuid:id>/steps/", stepping.create, name="step_through"),
    path("runs/<uuid:id>/timeline/", stepping.timeline, name="timeline"),
    path("runs/<uuid:id>/play/", playing.begin, name="play"),
    path("runs/<uuid:id>/turn/", playing.turn, name="turn"),
    path("runs/<uuid:id>/what-if/", playing.turn, {"is_what_if": True}, name="what_if"),
    path("playground/", playground.index, name="playground"),
    path("playground/<uuid:project>/", include(for_a_project)),
    path("playground/runs/<uuid:id>/share/", sharing.share, name="share_run"),
    path("shared/<slug:token>/", sharing.show, name="shared_run"),
]

"""Tracks and lessons."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from lessons.catalog import publishing
from lessons.catalog.models import Lesson, Track
from lessons.pages.http import signed_in_user
from tutor.studio import editing, verifying
from tutor.studio.forms import Edited, LessonForm, TrackForm
from tutor.studio.views import arranging, failures, mutants, preview, revisions, verification

View = Callable[..., HttpResponse]


class FilesAdmin(admin.ModelAdmin[Edited]):
    change_form_template = "studio/change_form.html"
    save_on_top = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Edited]:
        rows: QuerySet[Any] = super().get_queryset(request)
        # Until the save ends, so that of two editors the second sees what the first did.
        return rows.select_for_update(of=["self"]) if "version" in request.POST else rows

    def get_prepopulated_fields(self, request: HttpRequest, obj: Edited | None = None) -> Any:
        return {} if obj else {"slug": ["title"]}

    def get_urls(self) -> list[URLPattern]:
        return [self.route("move/", arranging.move, "move", "change"), *super().get_urls()]

    def route(self, route: str, view: View, name: str, permission: str) -> URLPattern:
        """A page about one row, which the view gets as its second argument."""
        may = getattr(self, f"has_{permission}_permission")

        def guarded(request: Any, object_id: int, **arguments: Any) -> HttpResponse:
            if not may(request):
                raise PermissionDenied
            return view(request, get_object_or_404(self.model, pk=object_id), **arguments)

        name = f"{self.opts.model_name}_{name}"
        return path(f"<int:object_id>/{route}", self.admin_site.admin_view(guarded), name=name)

    @admin.display
    def move(self, row: Edited) -> str:
        url = reverse(f"admin:{self.opts.model_name}_move", args=[row.pk])
        return render_to_string("studio/move.html", {"url": url, "row": row})


@admin.register(Track)
class TrackAdmin(FilesAdmin[Track]):
    form = TrackForm
    delete_confirmation_template = "studio/delete_track.html"
    list_display = ["title", "slug", "its_lessons", "move"]
    actions = None
    fieldsets = [
        (None, {"fields": ["title", "slug", "summary", "order", "version"]}),
        ("On the course's map", {"fields": ["assumes", "after"]}),
        (
            "Shared by its lessons",
            {
                "fields": ["shop", "model", "checks", "other_files"],
                "description": "A change here gives each lesson a revision to verify and publish.",
            },
        ),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Track | None = None) -> list[str]:
        return ["slug"] if obj else []

    def save_model(self, request: HttpRequest, obj: Track, form: Any, change: bool) -> None:
        editing.save_track(form, signed_in_user(request))
        if count := obj.lessons.filter(unpublished__isnull=False).count():
            notice = "Unpublished revisions in this track: {}. {}"
            messages.warning(request, format_html(notice, count, self.its_lessons(obj)))
        if apart := [f"“{each}”" for each in obj.lessons.all() if not each.follows_its_track]:
            notice = (
                "These lessons keep their own copy of the track's files: {}. Open one to compare."
            )
            messages.info(request, notice.format(", ".join(apart)))

    @admin.display(description="lessons")
    def its_lessons(self, track: Track) -> str:
        url = reverse("admin:catalog_lesson_changelist", query={"track__id__exact": track.pk})
        return format_html('<a href="{}">Open its lessons</a>', url)


@admin.register(Lesson)
class LessonAdmin(FilesAdmin[Lesson]):
    form = LessonForm
    change_list_template = "studio/lessons.html"
    list_display = ["title", "track", "learners_see", "edits", "move"]
    list_filter = ["track"]
    list_select_related = ["track", "unpublished"]
    search_fields = ["title", "slug"]
    sortable_by = []
    actions = ["verify", "publish", "set_aside"]
    view_on_site = False
    fieldsets = [
        (None, {"fields": ["title", "summary", "version"]}),
        (
            "Its place in the course",
            {
                "fields": [("slug", "track", "order"), "is_listed"],
                "description": "These change as soon as you save. Old links go on working.",
            },
        ),
        ("What learners see", {"fields": ["page", "starter", "hints", "messages"]}),
        ("Grading", {"fields": ["solution", "checks", "model"]}),
        (
            "Several files",
            {"fields": ["starter_files", "solution_files", "given", "add_files"]},
        ),
        ("Verification", {"fields": ["mistake_edits", "mistakes", "others", "harmless"]}),
        (
            "World and limits",
            {
                "fields": [
                    "shop",
                    "world",
                    "services",
                    "keeps",
                    "model_calls",
                    "simulated_clock",
                    "context_window",
                ],
                "classes": ["collapse"],
            },
        ),
    ]

    def get_urls(self) -> list[URLPattern]:
        return [
            path("stuck/", self.admin_site.admin_view(failures.course), name="course_stuck"),
            self.route("preview/", preview.page, "preview", "change"),
            self.route("preview/runs/", preview.run, "preview_run", "change"),
            self.route("preview/hints/", preview.hints, "preview_hints", "change"),
            self.route("preview/solution/", preview.solution, "preview_solution", "change"),
            self.route("verification/", verification.show, "verification", "view"),
            self.route("verification/<int:id>/", verification.run, "verification_run", "view"),
            self.route("verify/", verification.verify, "verify", "change"),
            self.route("publish/<int:id>/", verification.publish, "publish", "change"),
            self.route("mutants/", mutants.show, "mutants", "view"),
            self.route("mutants/runs/<int:id>/", mutants.run, "mutation_run", "view"),
            self.route("mutants/start/", mutants.start, "mutate", "change"),
            self.route("mutants/mark/", mutants.mark, "mark_mutant", "change"),
            self.route("mutants/unmark/", mutants.unmark, "unmark_mutant", "change"),
            self.route("revisions/", revisions.index, "revisions", "view"),
            self.route("revisions/<int:id>/", revisions.show, "revision", "view"),
            self.route("revisions/<int:id>/restore/", revisions.restore, "restore", "change"),
            self.route("revisions/<int:id>/discard/", revisions.discard, "discard", "change"),
            self.route("track-files/", revisions.track_files, "track_files", "change"),
            self.route("stuck/", failures.lesson, "stuck", "view"),
            self.route("stuck/<int:id>/", failures.example, "failure_example", "view"),
            *super().get_urls(),
        ]

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        listing = super().get_changelist_instance(request)
        verifying.prefetch([each.unpublished for each in listing.result_list if each.unpublished])
        return listing

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)
        if copied := request.GET.get("copy"):
            form.original = get_object_or_404(Lesson, slug=copied)
        return form

    def changeform_view(self, request: HttpRequest, object_id: Any = None, *args: Any) -> Any:
        is_looking = request.method == "GET" and not self.has_change_permission(request)
        if is_looking and object_id and object_id.isdecimal():
            return redirect("admin:lesson_revisions", object_id)
        return super().changeform_view(request, object_id, *args)

    def save_model(self, request: HttpRequest, obj: Lesson, form: Any, change: bool) -> None:
        editing.save_lesson(form, signed_in_user(request))

    def response_add(self, request: HttpRequest, obj: Lesson, *args: Any) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Lesson) -> HttpResponse:
        if "_verify" in request.POST:
            return verification.verify(request, obj)
        if "_preview" in request.POST:
            return redirect("admin:lesson_preview", obj.pk)
        unseen = " Learners will not see your edits until you publish." if obj.unpublished else ""
        messages.success(request, f"Saved.{unseen}")
        return redirect("admin:catalog_lesson_change", obj.pk)

    def has_delete_permission(self, request: HttpRequest, obj: Lesson | None = None) -> bool:
        # Learners' work hangs on a lesson that has been published. Untick "listed" instead.
        return bool(obj and not obj.published_id and super().has_delete_permission(request, obj))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [f"{lesson}, with its revisions" for lesson in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Lesson) -> None:
        editing.delete_unpublished(obj)

    @admin.display
    def learners_see(self, lesson: Lesson) -> str:
        is_seen = lesson.published_id and lesson.is_listed
        return f"Revision {lesson.published_id}" if is_seen else "Nothing"

    @admin.display(description="unpublished edits")
    def edits(self, lesson: Lesson) -> str:
        if not lesson.unpublished:
            return ""
        state = verifying.Verification.of(lesson.unpublished).obstacle or "Verified."
        url = reverse("admin:lesson_verification", args=[lesson.pk])
        return format_html('<a href="{}">{}</a>. {}', url, lesson.unpublished, state)

    @admin.action(description="Verify the unpublished edits", permissions=["change"])
    def verify(self, request: HttpRequest, lessons: QuerySet[Lesson]) -> None:
        edited = [lesson.unpublished for lesson in lessons if lesson.unpublished]
        for revision in edited:
            verifying.verify(revision, signed_in_user(request))
        messages.info(request, f"Lessons being verified: {len(edited)}. Reload to see how they do.")

    @admin.action(description="Publish the verified edits", permissions=["change"])
    def publish(self, request: HttpRequest, lessons: QuerySet[Lesson]) -> None:
        for lesson in lessons.filter(unpublished__isnull=False):
            verification.publish_and_say(request, lesson.latest)

    @admin.action(description="Set the unpublished edits aside", permissions=["change"])
    def set_aside(self, request: HttpRequest, lessons: QuerySet[Lesson]) -> None:
        edited = [lesson.unpublished for lesson in lessons if lesson.unpublished]
        count = sum(map(publishing.set_aside, edited))
        messages.info(request, f"Lessons back at their published revision: {count}.")

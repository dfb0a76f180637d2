"""The glossary and the search as they now stand. Each is built again only when it has changed."""

from datetime import datetime
from functools import lru_cache

from django.db.models import Count, F, Max

from lessons.catalog.models import Lesson, Revision, Term
from lessons.reference.glossary import Entry, Glossary
from lessons.reference.search import Index
from lessons.reference.site_search import SiteSearch


def entries() -> list[Entry]:
    terms = Term.objects.filter(is_listed=True).annotate(taught_in=F("lesson__slug"))
    return [term.entry(term.taught_in or "") for term in terms]


def glossary() -> Glossary:
    """For a page's terms. After a lesson is renamed, only `index` has its new slug."""
    return _glossary(_glossary_version())


def index() -> Index:
    lessons = Lesson.objects.listed().values_list("published_id", "published__created_at", "slug")
    return _index(tuple(lessons), _glossary_version())


def site_search() -> SiteSearch:
    return _site_search(index())


def _glossary_version() -> object:
    return tuple(Term.objects.aggregate(count=Count("pk"), latest=Max("changed_at")).values())


@lru_cache(maxsize=1)
def _glossary(version: object) -> Glossary:
    return Glossary(entries())


@lru_cache(maxsize=1)
def _site_search(of: Index) -> SiteSearch:
    return SiteSearch(of)


@lru_cache(maxsize=1)
def _index(lessons: tuple[tuple[int, datetime, str], ...], glossary_version: object) -> Index:
    ids = [revision_id for revision_id, _, _ in lessons]
    revisions = Revision.objects.filter(pk__in=ids).select_related("lesson").order_by("pk")
    return Index({each.lesson.slug: each.source for each in revisions}, Glossary(entries()))

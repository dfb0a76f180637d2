"""Filling in admin's forms as a browser would."""

from django.forms import CheckboxInput

from lessons.catalog.models import Lesson
from tutor.studio.fields import FilesField


def form_data(client, url):
    data = {}
    for field in client.get(url).context["adminform"].form:
        value = field.value()
        if isinstance(field.field, FilesField):
            data[f"{field.name}-name"] = [name for name, _ in value]
            data[f"{field.name}-code"] = [code.replace("\n", "\r\n") for _, code in value]
        elif isinstance(field.field.widget, CheckboxInput):
            data |= {field.name: "on"} if value else {}
        else:
            data[field.name] = "" if value is None else str(value).replace("\n", "\r\n")
    return data


def url_of(row, page="change"):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/{page}/"


def save(client, row, **changes):
    """Each change is a value, or a function of the old one. None unticks."""
    data = form_data(client, url_of(row))
    data |= {name: new(data[name]) if callable(new) else new for name, new in changes.items()}
    response = client.post(url_of(row), {k: v for k, v in data.items() if v is not None})
    row.refresh_from_db()
    return response


def add_lesson(client, query="", **fields):
    url = f"/admin/catalog/lesson/add/{query}"
    response = client.post(url, form_data(client, url) | fields)
    assert response.status_code == 302, response.context["errors"]
    return Lesson.objects.get(slug=fields["slug"])

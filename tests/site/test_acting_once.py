import re
from concurrent.futures import ThreadPoolExecutor

from tests.support.admin import form_data, url_of
from tests.support.site import PASSWORD, Learner
from tutor.classes.models import Classroom

ADD_CLASS = "/admin/classes/classroom/add/"
A_CLASS = {
    "name": "Twice",
    "timezone": "UTC",
    "assignments-TOTAL_FORMS": 0,
    "assignments-INITIAL_FORMS": 0,
}


def token_in(page):
    return {"once": re.search(r'name="once" value="(\w+)"', page.text)[1]}


def test_the_same_form_acts_once_and_a_new_showing_of_it_acts_again(client, owner):
    fields = A_CLASS | token_in(client.get(ADD_CLASS))
    assert "not a time zone" in client.post(ADD_CLASS, fields | {"timezone": "Mars"}).text
    assert client.post(ADD_CLASS, fields).url == client.post(ADD_CLASS, fields).url
    assert Classroom.objects.count() == 1
    client.post(ADD_CLASS, A_CLASS | token_in(client.get(ADD_CLASS)))
    assert Classroom.objects.count() == 2


def test_the_studios_forms_act_once(client, author, lesson):
    fields = form_data(client, url_of(lesson)) | token_in(client.get(url_of(lesson)))
    for _ in range(2):
        response = client.post(url_of(lesson), fields | {"summary": "New", "_verify": ""})
        assert response.url == url_of(lesson, "verification")

    first = url_of(lesson, f"revisions/{lesson.published_id}")
    token = token_in(client.get(first))
    for _ in range(2):
        client.post(f"{first}restore/", token)
    assert lesson.revisions.count() == 3


def test_forms_that_arrive_together_act_once(site):
    person = Learner(site.url)
    person.http.get("/accounts/signup/")
    account = {"email": person.email, "password1": PASSWORD}
    with ThreadPoolExecutor() as pool:
        twins = [Learner(site.url) for _ in range(4)]
        for twin in twins:
            twin.http.get("/accounts/signup/")
        answers = pool.map(lambda twin: twin.post("/accounts/signup/", **account), twins)
        assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 302]

        site.shell(
            f"User.objects.filter(email='{person.email}').update(is_staff=1, is_superuser=1)"
        )
        person.sign_in()
        fields = A_CLASS | token_in(person.http.get(ADD_CLASS))
        answers = pool.map(lambda _: person.post(ADD_CLASS, **fields), range(4))
        assert [answer.status_code for answer in answers] == [302] * 4
    assert site.query("SELECT count(*) FROM classes_classroom WHERE name = 'Twice'") == [1]

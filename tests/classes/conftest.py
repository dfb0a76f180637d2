import pytest

from tutor import roles
from tutor.classes.models import Classroom


@pytest.fixture
def instructor(make_user):
    user = make_user("instructor")
    roles.make_staff([user], roles.INSTRUCTORS)
    return user


@pytest.fixture
def classroom(instructor):
    classroom = Classroom.objects.create(name="Year 12", timezone="Asia/Kolkata")
    classroom.instructors.add(instructor)
    return classroom


@pytest.fixture
def member(classroom, learner):
    classroom.members.add(learner)
    return learner

"""What a class withholds from its members, and opens to its instructors."""

from tutor.accounts.models import User
from tutor.classes.models import Classroom


def withholds_solutions(user: User) -> bool:
    return not user.is_superuser and user.classes.filter(withholds_solutions=True).exists()


class InstructorsViewRuns:
    def may_view(self, viewer: User, learner_id: int) -> bool:
        return Classroom.objects.taught_by(viewer).filter(members=learner_id).exists()

    def timezone_for(self, viewer: User, learner_id: int) -> str | None:
        classroom = Classroom.objects.open_to(viewer).filter(members=learner_id).first()
        return classroom.timezone if classroom else None

"""How classes bear on `lessons`, whose code may not import them: through permissions."""

from typing import Any

from django.contrib.auth.backends import BaseBackend

from lessons.runs.models import Run
from lessons.runs.progress import OPEN_EARLY
from tutor.classes.models import Classroom


class ClassroomBackend(BaseBackend):
    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if not user_obj.is_active:
            return False
        if perm == OPEN_EARLY:
            return not user_obj.classes.filter(withholds_solutions=True).exists()
        if perm == "runs.view_run" and isinstance(obj, Run) and not obj.is_trial:
            return Classroom.objects.taught_by(user_obj).filter(members=obj.user_id).exists()
        return False

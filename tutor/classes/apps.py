from django.apps import AppConfig


class ClassesConfig(AppConfig):
    name = "tutor.classes"

    def ready(self) -> None:
        from lessons.extensions import registered as in_lessons
        from tutor.classes import access, course_page

        in_lessons.course_panels.append(course_page.class_panels)
        in_lessons.assignment_sources.append(course_page.next_assigned)
        in_lessons.solution_rules.append(access.withholds_solutions)
        in_lessons.run_viewers.append(access.InstructorsViewRuns())

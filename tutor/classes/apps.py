from django.apps import AppConfig


class ClassesConfig(AppConfig):
    name = "tutor.classes"

    def ready(self) -> None:
        from lessons.extensions import registered as in_lessons
        from tutor import roles
        from tutor.accounts.extensions import registered as in_accounts
        from tutor.classes import access, course_page, invitations, membership

        in_lessons.course_panels.append(course_page.class_panels)
        in_lessons.assignment_sources.append(course_page.next_assigned)
        in_lessons.solution_rules.append(access.withholds_solutions)
        in_lessons.run_viewers.append(access.InstructorsViewRuns())
        in_accounts.plan_sources.append(membership.gives_plan)
        in_accounts.export_parts["classes"] = membership.for_export
        in_accounts.invitations.append(invitations.is_invited)
        roles.define(roles.INSTRUCTORS, "classes", ["classroom", "assignment"])

"""What a long history costs: learners' pages and runs, and each of admin's pages."""

import statistics

from benchmarks.measuring import Timed, interleaved, medians, show, timed
from benchmarks.set_ups import SET_UPS, add_history, running
from benchmarks.site import run_over_http
from lessons.catalog.folders import find_lesson
from lessons.lab.worker.grader import Grader
from tests.support.site import Learner, Site

LEARNERS, RUNS = 10_000, 500_000
MODELS = "runs/run runs/progress chat/message accounts/usage accounts/user classes/classroom"


def stored(grader: Grader) -> None:
    for set_up in SET_UPS:
        with running(set_up) as small, running(set_up) as large:
            add_history(small, LEARNERS // 10, RUNS // 10)
            add_history(large, LEARNERS, RUNS)
            _ten_times_the_history(set_up, small, large)
            _admin(set_up, large)


def _page(learner: Learner, path: str) -> Timed:
    return timed(lambda: learner.http.get(path).raise_for_status())


def _ten_times_the_history(set_up: str, small: Site, large: Site) -> None:
    solution, contenders = find_lesson("start-return").solution.main, {}
    for size, site in (("small", small), ("large", large)):
        learner = site.learner()
        contenders |= {
            f"run {size}": timed(lambda s=site, who=learner: run_over_http(s, who, solution)),
            f"lesson {size}": _page(learner, "/lessons/start-return/"),
            f"home {size}": _page(learner, "/"),
        }
    ms = medians(interleaved(contenders, 25))
    ratios = [f"{ms[f'{k} large'] / ms[f'{k} small']:.2f}" for k in ("home", "lesson", "run")]
    show(f"{set_up}, ten times the history: home / lesson / run", f"{' / '.join(ratios)} times")


def _admin(set_up: str, site: Site) -> None:
    owner = site.learner()
    site.shell(f"User.objects.filter(email='{owner.email}').update(is_staff=1, is_superuser=1)")
    [[lesson], [run], [user], [email]] = map(
        site.query,
        (
            "SELECT id FROM catalog_lesson WHERE slug = 'first-call'",
            "SELECT id FROM runs_run LIMIT 1",
            "SELECT user_id FROM classes_membership LIMIT 1",
            "SELECT email FROM accounts_user LIMIT 1",
        ),
    )
    paths = [
        *("/admin/", "/admin/status/", "/admin/catalog/track/", "/admin/catalog/track/1/change/"),
        *(f"/admin/catalog/lesson/{page}" for page in ("", "add/", "stuck/")),
        *(f"/admin/catalog/lesson/{lesson}/{page}/" for page in ("change", "preview", "stuck")),
        *(f"/admin/catalog/lesson/{lesson}/{page}/" for page in ("verification", "revisions")),
        *(f"/admin/{model}/" for model in MODELS.split()),
        *(f"/admin/{model}/?q={email}" for model in MODELS.split()),
        *(f"/admin/runs/run/?{query}" for query in ("p=50", "state=queued")),
        *(f"/admin/runs/run/?verdict__exact={verdict}" for verdict in ("failed", "unavailable")),
        f"/admin/runs/run/?lesson__id__exact={lesson}&verdict__exact=unavailable",
        f"/admin/runs/progress/?lesson__id__exact={lesson}&first_passed_at__isempty=1",
        f"/admin/runs/run/{run}/change/",
        *(f"/admin/accounts/user/{user}/{page}/" for page in ("change", "delete")),
        *("/admin/classes/classroom/1/change/", "/classes/1/", "/classes/1/?page=200"),
        *(f"/classes/1/learners/{user}/", "/classes/2/grid.csv"),
    ]
    ms = medians(interleaved({path: _page(owner, path) for path in paths}, 3))
    median = f"{statistics.median(ms.values()):.0f} ms"
    show(f"{set_up}, {RUNS:,} runs: the median of {len(paths)} admin pages", median)
    for path in sorted(ms, key=ms.__getitem__, reverse=True)[:4]:
        show(f"{set_up}: `{path}`", f"{ms[path]:.0f} ms", "1,000", ms[path] < 1000)

"""A learner with a draft and a run in flight, and what must be true of them after any fault."""

from tests.support.waiting import eventually

PAUSE = "\nimport time; time.sleep(2)\n"
DRAFT = "# an afternoon's work"


class LearnerAtWork:
    def __init__(self, site, solution):
        self.site, self.solution = site, solution
        eventually(site.is_healthy)
        self.learner = site.learner()
        page = self.learner.http.get("/lessons/start-return/").text
        self.id = page.partition('data-user="')[2].partition('"')[0]
        assert self.save_draft(DRAFT, version=0).status_code == 200
        self.runs = []

    def save_draft(self, code, version):
        url = "/lessons/start-return/draft/"
        return self.learner.post(url, user=self.id, code=code, version=version)

    def press_run(self, code=None):
        self.runs.append(self.learner.submit(code or self.solution))

    def begin_slow_run(self):
        self.press_run(self.solution + PAUSE)
        eventually(lambda: self.site.states_of(self.runs[-1]) == ["running"])

    def lost_nothing(self):
        """Every run has one report, a pass; the pass counted once; and the site works."""
        self.press_run()
        assert {self.learner.report(run)["verdict"] for run in self.runs} == {"passed"}
        data = self.learner.http.get("/account/export/").json()
        assert len(data["runs"]) == len(self.runs)
        assert [draft["code"] for draft in data["drafts"]] == [DRAFT]
        assert [(bool(p["passed_at"]), p["attempts"]) for p in data["progress"]] == [(True, 1)]
        eventually(self.site.is_healthy)
        return True

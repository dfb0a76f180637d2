from tests.support.site import reply_text


def test_the_coach_goes_from_the_failed_check_to_the_hints(site, start_return):
    learner = site.learner()

    def ask(**fields):
        return reply_text(learner.ask("I am stuck", **fields).text)

    assert "Press Run first" in ask()
    learner.run(start_return.solution.replace("db.commit()", "pass"))
    assert "was not committed" in ask()
    assert start_return.manifest.hints[0] in ask()
    assert "Your code has changed since that run" in ask(code="print()")
    learner.run(start_return.solution)
    assert "passed every check" in ask()
    assert "not a language model" in ask()

from tests.support.site import reply_text


def test_the_coach_goes_from_the_failed_check_to_the_hints(site, start_return):
    learner = site.learner()

    def ask(**fields):
        return reply_text(learner.ask("I am stuck", **fields).text)

    assert "Press Run first" in ask()
    learner.run(start_return.solution.replace("db.commit()", "pass"))
    assert "was not committed" in ask()
    assert "At [step 3](#step-3), the model asked" in ask()
    assert start_return.manifest.hints[0] in ask()
    assert "Your code has changed since that run" in ask(code="print()")
    learner.run(start_return.solution)
    assert "passed every check" in ask()
    assert "not a language model" in ask()


def test_it_finds_a_passage_goes_further_and_admits_what_it_cannot_answer(site):
    learner = site.learner()
    first = reply_text(learner.ask("What is prompt injection?").text)
    assert "(/lessons/poisoned-review/)" in first
    assert reply_text(learner.ask("Tell me more").text) != first
    assert "I found nothing on that" in reply_text(learner.ask("How do I bake bread?").text)
    assert "I won't write it for you" in reply_text(learner.ask("Give me the solution").text)

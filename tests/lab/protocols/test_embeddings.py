import openai
import pytest

from lessons.lab.examiner.model.openai.vectors import vector
from lessons.lab.examiner.threaded_model import practice_model
from tests.lab.protocols.sending import EMBEDDINGS


def test_the_sdk_gets_the_same_vectors_in_either_form():
    with practice_model(None) as exchanges, openai.OpenAI(api_key="none") as client:
        request = {"model": "text-embedding-3-large", "input": ["a kite", "a kettle"]}
        packed = client.embeddings.create(**request)
        plain = client.embeddings.create(**request, encoding_format="float")
        short = client.embeddings.create(model="m", input=[[1, 2, 3]], dimensions=8)
    assert isinstance(exchanges[0].response["data"][0]["embedding"], str)
    assert exchanges[0].summary == "Made 2 simulated embeddings of 3,072 dimensions."
    for one, other, text in zip(packed.data, plain.data, request["input"], strict=True):
        assert other.embedding == vector(text, 3072)
        assert one.embedding == pytest.approx(other.embedding, abs=1e-6)
    assert (len(short.data[0].embedding), short.usage.prompt_tokens) == (8, 3)


@pytest.mark.parametrize("dimensions", [1, 255, 256, 257, 1000])
def test_a_packed_vector_has_the_dimensions_asked_for(dimensions):
    with practice_model(None), openai.OpenAI(api_key="none") as client:
        made = client.embeddings.create(model="m", input="a kite", dimensions=dimensions)
    assert made.data[0].embedding == pytest.approx(vector("a kite", dimensions), abs=1e-6)


def test_a_full_batch_fits_in_the_sandbox_and_is_no_model_call(examine):
    checks = """
        @check
        def none(lab):
            "No model call"
            expect_equal(lab.program.model_calls, 0, "calls")
    """
    code = """
        import openai
        texts = [f"passage {n}" for n in range(2048)]
        made = openai.OpenAI().embeddings.create(model="m", input=texts, dimensions=256)
        print(len(made.data))
    """
    report = examine(checks, code)
    assert (report.verdict, report.output) == ("passed", "2048\n"), report.message
    assert report.trace[0].summary == "Made 2,048 simulated embeddings of 256 dimensions."


@pytest.mark.parametrize(
    "fields",
    [
        {"input": ["a"] * 1400, "encoding_format": "base64"},
        {"input": ["a"] * 400},
        {"input": ["word " * 5000] * 17, "dimensions": 8},
    ],
)
def test_more_than_a_run_may_embed_is_refused(send, fields):
    refused = send(EMBEDDINGS, **fields)
    assert refused.status == 413
    assert "In one run" in refused.refusal.message
    assert send(EMBEDDINGS).status == 200

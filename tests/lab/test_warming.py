"""What the warm server has done once, no run does again."""


def test_a_refusal_a_count_and_a_stream_build_none_of_the_sdks_types(examine):
    model = """
    def reply(chat):
        if chat.question == "No":
            raise Refusal("No.", status=401)
        return say("Yes.")
    """
    code = """
    import anthropic, openai, pydantic
    from pydantic._internal._generate_schema import GenerateSchema

    built, usual = [], GenerateSchema.clean_schema
    GenerateSchema.clean_schema = lambda *given: built.append(1) or usual(*given)

    messages = anthropic.Anthropic().messages
    yes, no = ({"model": "m", "messages": [{"role": "user", "content": c}]} for c in ("Hi", "No"))
    try:
        messages.create(max_tokens=9, **no)
    except anthropic.AuthenticationError:
        print("refused")
    messages.count_tokens(**yes)
    with messages.stream(max_tokens=9, **yes) as stream:
        stream.get_final_message().content[0].model_dump()
    openai.OpenAI().chat.completions.create(**yes).choices[0].message.model_dump()
    print(len(built))
    pydantic.create_model("Own", number=(int, 0))
    print(len(built))
    """
    assert examine("", code, model, graded=False).output == "refused\n0\n1\n"

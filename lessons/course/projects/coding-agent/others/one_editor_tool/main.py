"""On the Responses API, one call at a time. A model that stops too soon is sent back once."""

import json

import openai
import runner
from editor import TOOLS, Editor

client = openai.OpenAI(timeout=30)


def use(editor, call):
    try:
        method = {"editor": editor.editor, "grep": editor.grep, "ci": editor.ci}[call.name]
        text = method(**json.loads(call.arguments))
    except Exception as error:
        text = f"{type(error).__name__}: {error}"
    return text if len(text) < 7000 else f"{text[:3400]}\n(the middle is cut)\n{text[-3400:]}"


def converse(editor, folder, task):
    previous, last, streak, was_sent_back = None, None, 0, False
    news = [{"role": "user", "content": f"Repository: {folder}\nTask: {task}"}]
    for _ in range(15):
        response = client.responses.create(
            model="gpt-5.4-mini",
            instructions="Mend the code. Never change a test.",
            input=news,
            tools=TOOLS,
            parallel_tool_calls=False,
            previous_response_id=previous,
        )
        previous = response.id
        call = next((item for item in response.output if item.type == "function_call"), None)
        if call:
            streak = streak + 1 if (call.name, call.arguments) == last else 1
            last = (call.name, call.arguments)
            if streak == 5:
                return None
            news = [{"type": "function_call_output", "call_id": call.call_id, "output": use(editor, call)}]
        elif runner.run_tests(folder)["passed"]:
            return response.output_text
        elif was_sent_back:
            return None
        else:
            was_sent_back, news = True, [{"role": "user", "content": "The tests do not pass yet."}]


def fix(folder, task):
    editor = Editor(folder)
    try:
        answer = converse(editor, folder, task)
    except (openai.OpenAIError, runner.RunnerError):
        answer = None
    return {"passed": answer is not None, "text": answer or "I gave up.", "changed": editor.touched}


if __name__ == "__main__":
    print(fix("repos/bakery", "Please repair the prices."))

"""What the model may ask for. The repository comes from the caller, and never from an argument."""

from pydantic import BaseModel
from repository import Refused
from runner import RunnerError, run_tests

MAX_CHARACTERS = 6000


class ListFiles(BaseModel):
    """List the path of every file in the repository."""

    def run(self, repository):
        return "\n".join(repository.names())


class ReadFile(BaseModel):
    """Read a file, by its path from the top of the repository."""

    path: str

    def run(self, repository):
        return repository.read(self.path)


class Search(BaseModel):
    """Find the lines that hold this exact text, in all files."""

    text: str

    def run(self, repository):
        return "\n".join(repository.search(self.text))


class Replace(BaseModel):
    """Replace the old text with the new. The old text must be in the file exactly once."""

    path: str
    old: str
    new: str

    def run(self, repository):
        repository.replace(self.path, self.old, self.new)
        return f"Changed {self.path}."


class RunTests(BaseModel):
    """Run the tests, and see which fail."""

    def run(self, repository):
        return str(run_tests(repository.root))


BY_NAME = {tool.__name__: tool for tool in (ListFiles, ReadFile, Search, Replace, RunTests)}
TOOLS = [
    {"name": name, "description": tool.__doc__, "input_schema": tool.model_json_schema()}
    for name, tool in BY_NAME.items()
]


def run_tool(repository, call):
    """The text for the model."""
    if call.name not in BY_NAME:
        return f"Error: there is no tool {call.name}."
    try:
        text = BY_NAME[call.name].model_validate(call.input).run(repository)
    except (Refused, RunnerError, OSError, ValueError) as error:
        text = f"Error: {error}"
    if len(text) > MAX_CHARACTERS:
        return f"{text[:MAX_CHARACTERS]}\n[Truncated. Search for the lines that you need.]"
    return text or "Nothing was found."

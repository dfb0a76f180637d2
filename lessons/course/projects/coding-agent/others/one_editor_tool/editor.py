"""One tool with several commands, and a second for searching."""

import os
from pathlib import Path

import runner


def strict(name, description, **properties):
    parameters = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {"type": "function", "name": name, "description": description, "parameters": parameters, "strict": True}


TEXT, MAYBE = {"type": "string"}, {"type": ["string", "null"]}
TOOLS = [
    strict(
        "editor",
        "Work with the repository's files. View a file before you change it.",
        command={"type": "string", "enum": ["ls", "view", "create", "str_replace", "delete"]},
        target_file=TEXT,
        file_text=MAYBE,
        old_str=MAYBE,
        new_str=MAYBE,
    ),
    strict("grep", "Look through a directory.", directory=TEXT, needle=TEXT, max_hits={"type": "integer"}),
    strict("ci", "Execute the unit tests.", why=TEXT),
]


class Editor:
    def __init__(self, folder):
        self.top, self.viewed, self.touched = Path(folder).resolve(), set(), []

    def inside(self, name):
        path = (self.top / name).resolve()
        if any(part[0] == "." for part in path.relative_to(self.top).parts):
            raise PermissionError("hidden")
        return path

    def editor(self, command, target_file, file_text, old_str, new_str):
        path = self.inside(target_file)
        name = path.relative_to(self.top).as_posix()
        if command == "ls":
            return "\n".join(p.name + "/" * p.is_dir() for p in path.iterdir() if p.name[0] != ".")
        if command == "view":
            self.viewed.add(path)
            lines = path.read_text().splitlines()
            return "\n".join(f"{number:>4}\t{line}" for number, line in enumerate(lines, 1))
        if "/test" in f"/{name.lower()}" or (path.exists() and path not in self.viewed):
            raise PermissionError("a test, or a file that you have not viewed")
        if command == "delete":
            path.unlink()
        else:
            if command == "str_replace":
                with open(path, newline="") as file:
                    start, found, rest = file.read().partition(old_str)
                if not found or old_str in rest:
                    return "Nothing was replaced: old_str must match once."
                file_text = start + new_str + rest
            compile(file_text, name, "exec")
            path.write_text(file_text, newline="")
        self.touched += [name] * (name not in self.touched)
        return "OK"

    def grep(self, directory, needle, max_hits):
        hits = []
        for inner, folders, names in os.walk(self.inside(directory)):
            folders[:] = [name for name in folders if name[0] != "."]
            for path in (Path(inner, name) for name in names if name[0] != "."):
                lines = self.inside(path).read_text(errors="replace").splitlines()
                hits += [f"{path.relative_to(self.top)} | {line}" for line in lines if needle.lower() in line.lower()]
        most = min(max_hits, 40)
        return "\n".join(hits[:most] + [f"and {len(hits) - most} more"] * (len(hits) > most)) or "No hits."

    def ci(self, why):
        run = runner.run_tests(self.top)
        lines = [f"FAIL {each['test']}: {each['message'].splitlines()[-1]}" for each in run["failures"]]
        return "\n".join([f"Ran {run['ran']}, skipped {run['skipped']}.", *lines])

"""One repository, and the rules for what may be read and changed in it."""

from pathlib import Path


class Refused(Exception):
    """Its message is for the model."""


class Repository:
    def __init__(self, folder):
        self.root = Path(folder).resolve()
        self.changed = set()

    def allows(self, path):
        # Judge where a path leads, through any `..` or link, and not how it is spelled.
        path = path.resolve()
        return path.is_relative_to(self.root) and not any(
            part.startswith(".") for part in path.relative_to(self.root).parts
        )

    def locate(self, name):
        """The path from the top of the repository."""
        path = self.root / name
        if not self.allows(path):
            raise Refused(f"{name} is hidden, or outside the repository.")
        return path.resolve().relative_to(self.root)

    def names(self):
        files = (path for path in self.root.rglob("*") if path.is_file() and self.allows(path))
        return sorted(path.relative_to(self.root).as_posix() for path in files)

    def read(self, name):
        # As bytes, because `read_text` would change the line ends.
        return (self.root / self.locate(name)).read_bytes().decode()

    def search(self, text):
        for name in self.names():
            try:
                lines = self.read(name).splitlines()
            except UnicodeDecodeError:
                continue
            yield from (f"{name}: {line}" for line in lines if text in line)

    def replace(self, name, old, new):
        path = self.locate(name)
        if any(part.lower().startswith("test") for part in path.parts):
            raise Refused(f"{name} belongs to the tests. Mend the code that they test.")
        text = self.read(name)
        if text.count(old) != 1:
            raise Refused(f"The old text must be in {name} once. It is {text.count(old)} times.")
        (self.root / path).write_bytes(text.replace(old, new).encode())
        self.changed.add(path.as_posix())

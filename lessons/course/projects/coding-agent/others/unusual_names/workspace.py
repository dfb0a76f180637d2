from pathlib import Path

from runner import run_tests


class Workspace:
    def __init__(self, folder):
        self.root = Path(folder).resolve()
        self.changed = set()

    def locate(self, name, writing=False):
        path = (self.root / name).resolve()
        if not path.is_relative_to(self.root):
            raise ValueError("That is outside the repository.")
        parts = path.relative_to(self.root).parts
        if any(part.startswith(".") for part in parts):
            raise ValueError("That is hidden.")
        if writing and (path.name.lower().startswith("test") or "tests" in parts[:-1]):
            raise ValueError("Tests may not be changed.")
        return path

    def names(self):
        for path in sorted(self.root.rglob("*")):
            name = path.relative_to(self.root).as_posix()
            try:
                if self.locate(name).is_file():
                    yield name
            except ValueError:
                pass

    def read(self, name):
        return self.locate(name).read_bytes().decode()

    def matches(self, text):
        for name in self.names():
            try:
                lines = self.read(name).splitlines()
            except UnicodeDecodeError:
                continue
            yield from ((name, n, line) for n, line in enumerate(lines, 1) if text in line)

    def replace(self, name, old, new):
        path = self.locate(name, writing=True)
        text = self.read(name)
        start = text.find(old)
        if not old or start < 0 or text.find(old, start + 1) >= 0:
            raise ValueError("The old text must be in the file exactly once.")
        if old != new:
            path.write_bytes(text.replace(old, new).encode())
            self.changed.add(path.relative_to(self.root).as_posix())

    def test(self):
        run = run_tests(self.root)
        last = [f"{f['test']}: {f['message'].splitlines()[-1]}" for f in run["failures"]]
        return run["passed"], last

    def report(self, answer):
        try:
            passed = answer is not None and self.test()[0]
        except Exception:
            passed = False
        text = answer if passed else "The repository is not mended."
        return {"passed": passed, "text": text, "changed": sorted(self.changed)}


def cut(text, limit=7000):
    return text if len(text) <= limit else text[:limit] + "\n[truncated]"

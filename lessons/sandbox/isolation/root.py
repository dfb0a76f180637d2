"""The sandbox's root: Python and its libraries at their usual paths, read-only, and no more."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from lessons.sandbox.config import MIB
from lessons.sandbox.isolation import syscalls

CELL = Path("/sandbox/cell")
PROGRAM_FOLDER = Path("/sandbox/program")

# Any folder will do to build on: the mount covers it only in our own namespace.
_STAGE = Path("/tmp")
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"),
    *("/dev/null", "/dev/zero", "/dev/urandom"),
)
_OWN_FILES = ("lessons", "tutor", "agent_tutor*")


def site_folders() -> list[Path]:
    folders = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    return [Path(folder) for folder in folders]


def build_and_enter(private_paths: Iterable[Path]) -> None:
    rules = _rules(private_paths)
    sources = {path: os.open(path, os.O_PATH) for path, shown in rules.items() if shown}
    folders = {path for path in rules if path.is_dir()}
    umask = os.umask(0o022)
    syscalls.make_mounts_private()
    syscalls.mount_tmpfs(_STAGE, MIB)
    for path in sorted(rules):
        already_shown = next((rules[parent] for parent in path.parents if parent in rules), False)
        if rules[path] == already_shown:
            continue
        target = _staged(path)
        if rules[path]:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.mkdir() if path in folders else target.touch()
            syscalls.bind(Path(f"/proc/self/fd/{sources[path]}"), target)
        elif path in folders:
            syscalls.mount_tmpfs(target, MIB)
        else:
            syscalls.bind(Path("/dev/null"), target)
    for source in sources.values():
        os.close(source)
    for folder in (CELL, PROGRAM_FOLDER):
        _staged(folder).mkdir(parents=True)
    os.umask(umask)
    syscalls.make_read_only(_STAGE)
    syscalls.pivot_root(_STAGE)


def _staged(path: Path) -> Path:
    return _STAGE / path.relative_to("/")


def _rules(private_paths: Iterable[Path]) -> dict[Path, bool]:
    """Whether each path is shown. The rule on the nearest parent covers all below it."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    sites = site_folders()
    shown = [*map(Path, _SYSTEM), Path(sys.base_prefix, "lib"), stdlib, *sites]
    hidden = [
        # Other environments' packages may include another copy of this project.
        *(other for folder in shown for other in folder.glob("python*/*-packages")),
        *(own for folder in sites for name in _OWN_FILES for own in folder.glob(name)),
        Path(__file__).parents[3],
        *private_paths,
    ]
    # A link such as /lib gives a folder two names, and each needs the same rules.
    aliases = {(path.resolve(), path) for path in shown}
    rules: dict[Path, bool] = {}
    for paths, is_shown in ((hidden, False), (shown, True)):
        for real in (path.resolve() for path in paths if os.path.exists(path)):  # noqa: PTH110
            rules[real] = is_shown
            for target, alias in aliases:
                if real.is_relative_to(target):
                    rules[alias / real.relative_to(target)] = is_shown
    return rules

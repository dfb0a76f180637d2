"""Why isolation could not be set up, and how to mend it."""

import platform
import re
import sys
from pathlib import Path

OLDEST_KERNEL = (5, 14)  # From here on, each user namespace has a thread count of its own.
APPARMOR_PROFILE = Path(__file__).with_name("agent-tutor.apparmor")
LAPTOP = (
    "For one person on their own laptop, `SANDBOX=off make run` runs programs without isolation."
)


def advice_for_platform(name: str) -> str:
    if name == "win32":
        return f"The sandbox needs Linux. On Windows, run Agent Tutor inside WSL2. {LAPTOP}"
    system = "macOS" if name == "darwin" else name
    return f"The sandbox needs Linux, and this is {system}. Use a Linux virtual machine. {LAPTOP}"


def kernel_is_too_old(release: str) -> bool:
    return tuple(map(int, re.findall(r"\d+", release)[:2])) < OLDEST_KERNEL


def advice_for_linux(fault: object, root: Path = Path("/"), release: str | None = None) -> str:
    cause = _likely_cause(root, release or platform.release())
    return f"The sandbox could not be set up ({fault}). {cause} {LAPTOP}"


def advice_for_missing_seccomp() -> str:
    return (
        "The sandbox needs the libseccomp library. Install it with `sudo apt install libseccomp2` "
        f"or `sudo dnf install libseccomp`. {LAPTOP}"
    )


def _likely_cause(root: Path, release: str) -> str:
    def sysctl(name: str) -> str | None:
        path = root / "proc/sys" / name.replace(".", "/")
        return path.read_text().strip() if path.exists() else None

    if kernel_is_too_old(release):
        if "microsoft" in release.lower():
            return (
                "This WSL is too old. In Windows, run `wsl --update` and "
                "`wsl --set-version DISTRIBUTION 2`."
            )
        return f"It needs Linux 5.14 or later, and this is {release}. Upgrade the kernel."
    if sysctl("user.max_user_namespaces") == "0":
        return "User namespaces are off. Run `sudo sysctl user.max_user_namespaces=15000`."
    if sysctl("kernel.unprivileged_userns_clone") == "0":
        return "User namespaces are off. Run `sudo sysctl kernel.unprivileged_userns_clone=1`."
    if (root / ".dockerenv").exists() or (root / "run/.containerenv").exists():
        return (
            "A container's default profile forbids new namespaces. Start it with "
            "`--security-opt seccomp=deploy/worker-seccomp.json --security-opt "
            "apparmor=unconfined`. The profile is in this project's repository."
        )
    if sysctl("kernel.apparmor_restrict_unprivileged_userns") == "1":
        python = Path(sys.executable).resolve()
        return (
            "AppArmor forbids user namespaces to programs without a profile, as Ubuntu does from "
            f"24.04. Install ours: `sed 's|@PYTHON@|{python}|' {APPARMOR_PROFILE} | sudo tee "
            "/etc/apparmor.d/agent-tutor && sudo apparmor_parser -r /etc/apparmor.d/agent-tutor`."
        )
    return (
        "It needs user namespaces and mounts, which something here forbids: look for a seccomp "
        "profile, a security module, or RestrictNamespaces= in a systemd unit."
    )

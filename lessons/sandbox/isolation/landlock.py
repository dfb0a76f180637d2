"""A second fence around the file system, on kernels that have Landlock."""

import errno
import os
import struct
from pathlib import Path

from lessons.sandbox.isolation.syscalls import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
# How many kinds of file access each version can refuse. Later ones add none that we need.
_ACCESS_BITS = {1: 13, 2: 14, 3: 15}


def version() -> int:
    try:
        return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError as error:
        if error.errno in (errno.ENOSYS, errno.EOPNOTSUPP, errno.EPERM):
            return 0
        raise


def write_only_in(folder: Path) -> None:
    if not (known := min(version(), max(_ACCESS_BITS))):
        return
    everything = (1 << _ACCESS_BITS[known]) - 1
    ruleset = call("syscall", _CREATE_RULESET, struct.pack("Q", everything), 8, 0)
    allowed = {"/": _READ_FILE | _READ_DIR, os.devnull: _WRITE_FILE, str(folder): everything}
    for path, access in allowed.items():
        beneath = os.open(path, os.O_PATH)
        call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, beneath), 0)
        os.close(beneath)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)

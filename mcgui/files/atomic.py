"""Writing a file whole or not at all."""

import errno
import os
import secrets
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

_T = TypeVar("_T")
_WRITABLE = 0o222  # the write permission of owner, group and others
_IN_USE = (5, 32)  # Windows' codes for “access denied” and “sharing violation”, with which it guards an open file
_PAUSES = (0.01, 0.03, 0.1, 0.3)  # seconds between tries; a virus scanner or a sync client soon lets go


class SaveError(OSError):
    """A file could not be written. Whatever was there before is untouched."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a new file that takes the place of `path` only if the block ends well."""
    with _explaining(path):
        target = Path(os.path.realpath(path))
        permissions = _replaceable(target)
        temporary = target.with_name(f".mcgui-{secrets.token_hex(6)}.tmp")
        try:
            with temporary.open("xb") as file:
                if permissions is not None:
                    temporary.chmod(permissions)
                yield file
                file.flush()
                os.fsync(file.fileno())
            when_free(lambda: temporary.replace(target))
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except SaveError:
        raise
    except OSError as error:
        cause = error.strerror or error
        if error.filename2 and getattr(error, "winerror", None) in _IN_USE:  # only a move names two files
            cause = "it may be open in another program. Close it there, or choose another name"
        elif error.errno == errno.ENOENT:  # which is also what Windows says of a path of 260 characters or more
            is_plain = path.parent.is_dir() and not os.path.lexists(path)  # not a link into a lost folder
            cause = "its name or path is too long" if is_plain else "its folder does not exist"
        raise SaveError(f"{path.name} was not saved: {cause}. Nothing was changed.") from error


def _replaceable(target: Path) -> int | None:
    """Returns the permissions of the file that is there, if any. Raises if it may not be replaced."""
    if not target.exists():
        return None
    mode = target.stat().st_mode
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "it is a folder or a device")
    if not mode & _WRITABLE:
        raise OSError(errno.EACCES, "it is read-only")
    # This changes nothing, but fails as the replacement would: before a film is drawn or a note's picture replaced.
    when_free(lambda: target.rename(target))
    return stat.S_IMODE(mode)


def when_free(action: Callable[[], _T]) -> _T:
    """Does something to a file, and tries again for a moment if refused, as Windows does while another has it open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def unused(path: Path) -> Path:
    """Returns `path`, numbered if need be so that it overwrites nothing."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate

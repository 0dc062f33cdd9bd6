"""Writing a file whole or not at all."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_WRITABLE = 0o222  # the write permission of owner, group and others


class SaveError(OSError):
    """A file could not be written. Whatever was there before is untouched."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a new file that takes the place of `path` only if the block ends well."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".mcgui-{secrets.token_hex(6)}.tmp")
    try:
        old = target.stat().st_mode if target.exists() else None
        if old is not None and not stat.S_ISREG(old):
            raise OSError(errno.EINVAL, "it is a folder or a device")
        if old is not None and not old & _WRITABLE:
            raise OSError(errno.EACCES, "it is read-only")
        with temporary.open("xb") as file:
            if old is not None:
                temporary.chmod(stat.S_IMODE(old))
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except SaveError:
        raise
    except OSError as error:
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror or error
        raise SaveError(f"{path.name} was not saved: {cause}. Nothing was changed.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def unused(path: Path) -> Path:
    """Returns `path`, numbered if need be so that it overwrites nothing."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate

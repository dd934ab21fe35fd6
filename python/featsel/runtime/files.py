"""Writing that leaves either the whole result or nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A place to make a file or a folder, of the same name. It moves to `path` if all goes well."""
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    with tempfile.TemporaryDirectory(prefix=".featsel-", dir=path.parent) as folder:
        yield (draft := Path(folder) / path.name)
        draft.replace(path)

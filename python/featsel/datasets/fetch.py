"""Downloading the papers' data sets, once."""

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.request import urlopen

from sklearn.utils import Bunch

from featsel.datasets.files import load
from featsel.datasets.readers.nips2003 import load_nips2003
from featsel.runtime.files import staged

UCI = "https://archive.ics.uci.edu/static/public"
UCI_NUMBERS = {"arcene": 167, "dexter": 168, "dorothea": 169, "gisette": 170, "madelon": 171}
ASU = "https://jundongl.github.io/scikit-feature/files/datasets"
TIMEOUT_SECONDS = 60


def fetch_nips2003(
    name: str,
    *,
    data_home: str | os.PathLike[str] | None = None,
    base_url: str = UCI,
    progress: bool | None = None,
) -> Bunch:
    """Downloads a data set of the NIPS 2003 challenge (Guyon et al., 2004), unless it is cached.

    Parameters
    ----------
    name : str
        arcene, dexter, dorothea, gisette or madelon.
    data_home : path, optional
        The cache. By default `FEATSEL_DATA`, or else `~/featsel_data`.
    base_url : str
        A mirror of the UCI repository, which serves `NUMBER/NAME.zip`.
    progress : bool, optional
        Show a bar. By default only on a terminal.

    Returns
    -------
    Bunch
        As `load_nips2003`. Only a download that passes its check-sums is kept.
    """
    if (name := name.lower()) not in UCI_NUMBERS:
        raise ValueError(f"name must be one of {', '.join(UCI_NUMBERS)}, not {name!r}")

    def download(folder: Path) -> None:
        archive = folder.with_suffix(".zip")
        _download(f"{base_url.rstrip('/')}/{UCI_NUMBERS[name]}/{name}.zip", archive, progress)
        folder.mkdir()
        with zipfile.ZipFile(archive) as members:
            for member in members.namelist():
                own = PurePosixPath(member).name.lower()
                if re.fullmatch(rf"{name}(\.param|_(train|valid|test)\.(data|labels))", own):
                    with members.open(member) as source, (folder / own).open("wb") as copy:
                        shutil.copyfileobj(source, copy)

    def read(folder: Path) -> Bunch:
        data = load_nips2003(name, folder)
        if data.X_train is None or data.y_train is None:
            raise ValueError("the training split is missing")
        return data

    return _cached(_home(data_home) / "nips2003" / name, download, read)


def fetch_asu(
    name: str,
    *,
    data_home: str | os.PathLike[str] | None = None,
    base_url: str = ASU,
    progress: bool | None = None,
) -> Bunch:
    """Downloads a data set of the scikit-feature collection (Li et al., 2017), unless it is cached.

    Parameters
    ----------
    name : str
        As the collection spells it, such as PCMAC, ORL, colon or TOX_171.
    data_home, progress
        As in `fetch_nips2003`.
    base_url : str
        A mirror, which serves `NAME.mat`.

    Returns
    -------
    Bunch
        `X` and `y`. Only a download that holds both, with as many rows, is kept.
    """
    if not re.fullmatch(r"[\w-]+", name, re.ASCII):
        raise ValueError(f"{name!r} is not the name of a data set, such as 'PCMAC' or 'TOX_171'")
    url = f"{base_url.rstrip('/')}/{name}.mat"
    path = _home(data_home) / "asu" / f"{name}.mat"
    return _cached(path, lambda draft: _download(url, draft, progress), _read_asu)


def _read_asu(path: Path) -> Bunch:
    data = load(path)
    if data.y is None:
        raise ValueError("it holds no labels")
    return Bunch(X=data.X, y=data.y)


def _home(data_home: Any) -> Path:
    return Path(data_home or os.environ.get("FEATSEL_DATA") or "~/featsel_data").expanduser()


def _cached(path: Path, download: Callable[[Path], None], read: Callable[[Path], Bunch]) -> Bunch:
    damage = (ValueError, OSError, EOFError, zipfile.BadZipFile, zlib.error)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with staged(path) as draft:
                download(draft)
                return read(draft)
        except ConnectionError:
            raise
        except damage as error:
            # Another process may have finished first.
            if not path.exists():
                raise ValueError(f"the download of {path.name} was not kept: {error}") from None
    try:
        return read(path)
    except damage as error:
        raise ValueError(f"{path} is damaged ({error}); delete it to download it again") from None


def _download(url: str, path: Path, progress: bool | None) -> None:
    from tqdm.auto import tqdm

    hidden = None if progress is None else not progress
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as reply, path.open("wb") as file:
            size = int(reply.headers.get("Content-Length", 0))
            with tqdm.wrapattr(
                reply, "read", size or None, desc=path.name, disable=hidden
            ) as source:
                shutil.copyfileobj(source, file)
            if file.tell() < size:
                raise OSError(f"it ended after {file.tell():,} of {size:,} bytes")
    except (OSError, HTTPException) as error:
        if hasattr(error, "close"):
            error.close()
        raise ConnectionError(f"could not download {url}: {error}") from None

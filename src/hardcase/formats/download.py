"""The public files on this machine: checked against their checksums, and downloaded where missing."""

import hashlib
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hardcase.errors import HardcaseError
from hardcase.formats.catalogue import File

BASE_URL = "https://raw.githubusercontent.com"
CONNECTIONS = 8
TIMEOUT = (4, 15)  # seconds to connect, and of silence afterwards


class DataUnavailable(HardcaseError):
    """A suite's files are not on this machine, and could not be downloaded."""


def user_cache() -> Path:
    import pooch  # slow to import, and seldom needed

    return Path(pooch.os_cache("hardcase"))


def provide(suite: str, files: Sequence[File], folder: Path) -> list[Path]:
    missing = [file for file in files if not (folder / file.path).exists()]
    changed = [file.path for file in files if file not in missing and not _is_intact(folder, file)]
    if changed:
        raise HardcaseError(
            f"Wrong checksum in {folder}: {', '.join(changed)}.\n"
            "Delete each such file to have it downloaded again, or evaluate it as your own with instances=."
        )
    if missing:
        _download_all(suite, missing, folder)
    return [folder / file.path for file in files]


def _is_intact(folder: Path, file: File) -> bool:
    """Git and editors convert line ends, which changes no instance."""
    content = (folder / file.path).read_bytes()
    unix = content.replace(b"\r\n", b"\n")
    forms = (content, unix, unix.replace(b"\n", b"\r\n"))
    return any(hashlib.sha256(form).hexdigest() == file.sha256 for form in forms)


def _download_all(suite: str, missing: Sequence[File], folder: Path) -> None:
    base = (os.environ.get("HARDCASE_DATA_URL") or BASE_URL).rstrip("/")
    logging.getLogger("hardcase").info("Downloading %d files of %s to %s.", len(missing), suite, folder)
    failures: list[str] = []

    def attempt(file: File) -> None:
        if not failures and (cause := _download(base, file, folder)):
            failures.append(f"{folder / file.path}, which could not be downloaded: {cause}")

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(attempt, missing))
    if failures:
        raise DataUnavailable(
            f"{suite} needs {failures[0]}.\n"
            "Run again with a network and a writable data_dir, point data_dir at a copy of the files, "
            "or set HARDCASE_DATA_URL to a mirror."
        )


def _download(base: str, file: File, folder: Path) -> str | None:
    """The cause, if it fails. Pooch moves the file into place only once its checksum is right."""
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    url, target = f"{base}/{file.address}", folder / file.path
    try:
        pooch.retrieve(
            url, file.sha256, target.name, target.parent, downloader=pooch.HTTPDownloader(timeout=TIMEOUT)
        )
        # A temporary file is private, but a data folder may be shared.
        target.chmod(target.parent.stat().st_mode & 0o666)
    except requests.RequestException as error:
        if error.response is not None:
            return f"{url} answered {error.response.status_code}"
        return f"no answer from {url} ({type(error).__name__})"
    except OSError as error:
        return f"the folder cannot be written to ({error.strerror or 'Permission denied'})"
    except ValueError:
        return f"what {url} sent has the wrong checksum"
    return None

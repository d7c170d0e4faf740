"""Fetch pinned public files into the user's cache."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

lazy import pooch

from perfpred.errors import DownloadError

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class PublicFile:
    """A file in a GitHub repository, pinned by commit and SHA-256."""

    repository: str
    commit: str
    path: str
    sha256: str

    def fetch(self) -> Path:
        """The verified file in the cache (`PERFPRED_CACHE`), downloaded first if need be.

        `PERFPRED_MIRROR` names a folder or base URL to take it from in place of GitHub.
        """
        name = f"{self.repository}/{self.commit}/{self.path}"
        base = (os.environ.get("PERFPRED_MIRROR") or GITHUB).rstrip("/")
        remote = base.startswith(("http://", "https://"))
        source = f"{base}/{quote(name)}" if remote else str(Path(base, name))
        cached = cache_folder() / "downloads" / name
        level = pooch.get_logger().level
        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(
                source,
                f"sha256:{self.sha256}",
                fname=cached.name,
                path=cached.parent,
                downloader=pooch.HTTPDownloader(timeout=20) if remote else _copy,
            )
        except OSError as error:
            raise DownloadError(
                f"Could not fetch {name} ({type(error).__name__}). Check the connection, or "
                "point PERFPRED_MIRROR at a folder or URL that holds the file."
            ) from error
        except ValueError as error:
            raise DownloadError(
                f"The copy of {name} is not the pinned file (SHA-256 {self.sha256}), so it was "
                "discarded. Try again, or check PERFPRED_MIRROR."
            ) from error
        finally:
            pooch.get_logger().setLevel(level)
        return cached


def cache_folder() -> Path:
    """Where downloads and embeddings are kept."""
    return Path(os.environ.get("PERFPRED_CACHE") or pooch.os_cache("perfpred"))


def bundled_folder() -> Path:
    """The project's own score tables: in the wheel, or under `data/` in a checkout."""
    package = Path(__file__).parent
    packed = package / "bundled"
    return packed if packed.is_dir() else package.parent / "data" / "bundled"


def _copy(source: str, destination: str, _pooch: object) -> None:
    shutil.copyfile(source, destination)

"""The one rule for every path that a user asks perfpred to write.

An output replaces only perfpred's earlier output of the same kind, or a plain file that holds no
scores; and never an input. Each kind has `check`, to refuse before the work starts, and `write`,
which checks again and replaces the path whole.
"""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perfpred.downloads import cache_folder
from perfpred.errors import InputError
from perfpred.files import check_plain, file_digest, new_file, new_folder, safe_name, write_text

# Whether a file holds scores must not hang on whether a reader understands it. So a fraction may
# be one, or a number that no word follows, or anything in a file that is not short, plain text.
_NUMBER = re.compile(rb"\d\.\d|(?<![\w.])\.?\d[\d.e-]*+%? *+(?![A-Za-z_])")
_BINARY = re.compile(rb"[\0-\x08]")
_INSPECTED_BYTES = 2**24


@dataclass(frozen=True)
class FileOutput:
    """A kind of file, and the suffixes that would be `misleading` in its name.

    A receipt in the cache shows what perfpred has written at a path. Without one, as for a file
    from another machine or release, it is known by a `signature` that its first bytes match.
    A file that is not `named_by_user` replaces nothing but its own kind.
    """

    name: str
    signature: bytes | None
    misleading: tuple[str, ...] = ()
    named_by_user: bool = True

    def check(self, path: str | Path, *inputs: object) -> None:
        """Refuse a path that cannot or must not be written; only paths count as `inputs`."""
        target = _target(path)
        if Path(path).suffix.lower() in self.misleading:
            raise InputError(f"The output is CSV, so {path} would mislead. End the name in .csv.")
        if not target.exists():
            return
        check_plain(target)
        # A result may be kept in the folder that it came from; scores there are read as input.
        kept_beside = self.signature is not None and self._is_own(target)
        for source in _paths(inputs):
            within = source.rglob("*") if source.is_dir() and not kept_beside else [source]
            if any(file.exists() and file.samefile(target) for file in within):
                raise InputError(f"{path} is an input of this command. Choose another output.")
        if self.signature is not None and not kept_beside:
            self._check_expendable(target)

    @contextmanager
    def write(self, path: str | Path) -> Iterator[Path]:
        """Yield a path to write to; it replaces `path` once the block ends without an error."""
        self.check(path)
        target = _target(path)
        with new_file(target) as scratch:
            yield scratch
            if target.exists() and not self._succeeds(scratch, target):
                self._check_expendable(target)
        with suppress(OSError):  # Without a receipt the rule is only stricter.
            write_text(self._receipt(target), "")

    def _succeeds(self, new: Path, old: Path) -> bool:
        """Whether `old` is an earlier output, or has no line that `new` lacks."""
        if self._is_own(old):
            return True
        with new.open("rb") as kept, old.open("rb") as lines:
            return set(kept).issuperset(lines)

    def _is_own(self, target: Path) -> bool:
        return self._has_receipt(target) or self._is_signed(target)

    def _has_receipt(self, target: Path) -> bool:
        return os.path.lexists(self._receipt(target))

    def _is_signed(self, target: Path) -> bool:
        return self.signature is not None and bool(re.match(self.signature, _head(target)))

    def _receipt(self, target: Path) -> Path:
        return _receipts(target) / f"{safe_name(self.name)}-{file_digest(target)}"

    def _check_expendable(self, target: Path) -> None:
        if not self.named_by_user:
            raise InputError(f"{target} exists and is not {self.name}. Choose another output.")
        head = _head(target)
        if len(head) == _INSPECTED_BYTES or _BINARY.search(head) or _NUMBER.search(head):
            raise InputError(
                f"{target} may hold scores, and is not {self.name} as perfpred wrote it there. "
                "Choose another output, or delete the file first."
            )


@dataclass(frozen=True)
class FolderOutput:
    """A kind of folder, known by a JSON `manifest` with these `keys`.

    `listed` gives the other files that perfpred wrote with a manifest. All else is the user's.
    """

    manifest: str
    keys: frozenset[str]
    listed: Callable[[dict[str, Any]], Iterable[str]]

    def check(self, path: str | Path) -> None:
        """Refuse a folder that cannot be written, or that holds something other than this kind."""
        self._written(_target(path))

    @contextmanager
    def write(self, path: str | Path) -> Iterator[Path]:
        """Yield a folder to fill; it replaces `path`, whose other files are kept at any depth."""
        target = _target(path)
        with new_folder(target, replacing=self._written(target)) as fresh:
            yield fresh

    def _written(self, folder: Path) -> set[Path]:
        if os.path.ismount(folder):
            raise InputError(f"Cannot replace the mount point {folder}. Name a folder inside it.")
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return set()
        with suppress(OSError, ValueError, TypeError, AttributeError):
            manifest = json.loads((folder / self.manifest).read_bytes())
            if manifest.keys() >= self.keys:
                return {folder / name for name in [self.manifest, *self.listed(manifest)]}
        raise InputError(f"{folder} exists and perfpred did not write it. Choose another folder.")


class _Editable(FileOutput):
    """A table to which users add measured scores, so that a changed one counts as theirs."""

    def _is_signed(self, target: Path) -> bool:
        return not os.path.lexists(_receipts(target)) and super()._is_signed(target)


class _Predictions(_Editable):
    """Predictions, which repeat whatever columns their queries had."""

    def _succeeds(self, new: Path, old: Path) -> bool:
        had, has = (set(_head(path).partition(b"\n")[0].split(b",")) for path in (old, new))
        optional = {b"model", b"task", b"mix", b"pivot", b"probability", b"verdict"}
        return self._has_receipt(old) or (had <= has | optional and super()._succeeds(new, old))


class _Collected(_Editable):
    """Scores that perfpred measured, which the record beside them vouches for."""

    def _is_signed(self, target: Path) -> bool:
        record = record_of(target)
        return record.is_file() and RECORD._is_own(record) and super()._is_signed(target)


def record_of(scores: Path) -> Path:
    """Where the record of collected scores goes: `NAME.json` for `NAME.csv` or `NAME.csv.gz`."""
    return scores.with_name(scores.name.removesuffix(".gz")).with_suffix(".json")


_NOT_CSV = (".xlsx", ".xlsm", ".json", ".jsonl", ".tsv", ".md", ".gz")
_RANK_HEADER = (
    rb"\W*(?:(?:place|language|group|checkpoint)\W+model\W+average.rank|model\W+other\W+wins"
    rb"|task\W+(?:(?:mix|language|checkpoint)\W+)*group\W+model\W+score\W+rank)"
)

SCORES = FileOutput("a table of scores", None, _NOT_CSV)
"""The long form looks like a user's own file, so only a receipt or an equal content clears it."""
COLLECTED = _Collected("a table of collected scores", rb"model,task,|\x1f\x8b")
RECORD = FileOutput(
    "a record of collected scores",
    rb'(?s)\{\n(?=.*  "perfpred": ).*  "encoder": ',
    named_by_user=False,
)
PREDICTIONS = _Predictions(
    "a table of predictions",
    rb"[^\n]*,predicted,lower,upper,basis(?:,probability,verdict)?\n",
    _NOT_CSV,
)
HELD_OUT = FileOutput("a table of held-out predictions", rb"predictor,protocol,fold,", _NOT_CSV)
ADVICE = FileOutput("a plan", rb'\{\n  "summary": "[^\n]*",\n  "notes": \[')
REPORT = FileOutput("a report", rb"(?s)\s*<!doctype html>.{0,2000}perfpred report</title>")
RANKING = FileOutput(
    "a ranking",
    rb"(?=" + _RANK_HEADER + rb")(?:\w+(?:,\w+)+\n|(?:\|[^\n]*\n)++\Z)"
    rb"|\\begin\{tabular\}[^\n]*\n\\toprule\n(?=" + _RANK_HEADER + rb")"
    rb"(?:[^\n]*(?:\\\\|rule)\n)++\\end\{tabular\}\n\Z",
)
PLOT = FileOutput("a plot", rb"(?s)\x89PNG.{0,99}Software\0Matplotlib", named_by_user=False)
PREDICTOR = FolderOutput(
    "predictor.json", frozenset({"format", "perfpred", "sha256"}), lambda found: found["sha256"]
)
PROFILE = FolderOutput(
    "profile.json", frozenset({"format", "hash", "lists_pretraining"}), lambda _: ["measures.npz"]
)


def _target(path: str | Path) -> Path:
    """Where `path` leads, through any links, provided that it can be written."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    try:
        nearest = next(parent for parent in target.parents if os.path.lexists(parent))
        with suppress(FileNotFoundError):
            target.stat()  # A loop of links fails here, as does a name that is too long.
            if not os.access(target, os.W_OK):
                raise InputError(f"Cannot write {path}: it is read-only. Choose another output.")
        with tempfile.TemporaryDirectory(dir=nearest, prefix=".perfpred-"):
            return target
    except (OSError, StopIteration) as error:
        cause = getattr(error, "strerror", "it is the root folder")
        raise InputError(f"Cannot write {path}: {cause}. Choose another output.") from error


def _paths(inputs: Iterable[object]) -> list[Path]:
    return [Path(each).expanduser() for each in inputs if isinstance(each, str | Path) and each]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_INSPECTED_BYTES).replace(b"\r\n", b"\n")


def _receipts(target: Path) -> Path:
    return cache_folder() / "receipts" / hashlib.sha256(os.fsencode(target)).hexdigest()

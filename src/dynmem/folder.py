"""Where a model may be written, and writing a model or a file whole or not at all."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from safetensors import SafetensorError

from dynmem.errors import DynmemError

MANIFEST, WEIGHTS, CHECKPOINT = "dynmem.json", "weights.safetensors", "dynmem-checkpoint.safetensors"
READY = "ready"  # the name of the packaged reader, and the key that marks the manifest of a ready one
_PARTIAL = ".dynmem-partial-"  # the prefix of a folder that is being filled, and that nothing reads
_INCOMING = ".dynmem-incoming"  # the files of a complete model that have yet to take their places

PathLike = str | os.PathLike[str]


def model_file(folder: PathLike, name: str) -> Path:
    """Where one of a model's files is, even after a crash in the middle of replacing them."""
    incoming = Path(folder, _INCOMING, name)
    return incoming if incoming.exists() else Path(folder, name)


def holds_model(folder: PathLike) -> bool:
    return model_file(folder, MANIFEST).is_file()


def is_packaged(model: PathLike) -> bool:
    """Whether this names the packaged reader. A folder of that name wins if it holds a model or a run."""
    return model == READY and not (holds_model(READY) or Path(READY, CHECKPOINT).exists())


def is_ready(model: PathLike) -> bool:
    """Whether this is the packaged reader, or a folder that one was saved or adapted to."""
    if is_packaged(model):
        return True
    try:
        return READY in json.loads(model_file(model, MANIFEST).read_bytes())
    except (OSError, ValueError, TypeError, RecursionError):
        return False  # loading it will say what is wrong


def check_destination(folder: PathLike, overwrite: bool = False, *, resume: bool = False) -> None:
    """Refuse a destination where saving would fail, or would destroy something.

    With `resume`, the caller has yet to check that what is there comes from the same run.
    """
    path = Path(folder)
    if not path.exists():
        parent = next(parent for parent in path.resolve().parents if parent.exists())
        if not (parent.is_dir() and os.access(parent, os.W_OK)):
            raise DynmemError(f"{path}: cannot make a folder in {parent}")
        return
    if not path.is_dir():
        raise DynmemError(f"{path}: this is a file, and a model is a folder")
    if not os.access(path, os.W_OK):
        raise DynmemError(f"{path}: cannot write in this folder")
    if (path / CHECKPOINT).exists():
        if not (overwrite or resume):
            raise DynmemError(
                f"{path}: an unfinished run is here; "
                "pass --resume to go on with it, or --overwrite to start again"
            )
    elif holds_model(path):
        if not (overwrite or resume):
            raise DynmemError(f"{path}: a model is already here; choose a new folder, or pass --overwrite")
    elif any(not entry.name.startswith(_PARTIAL) for entry in path.iterdir()):
        raise DynmemError(f"{path}: this folder holds other files and no model; choose a new folder")


@contextmanager
def writing(folder: PathLike) -> Iterator[Path]:
    """Yield an empty folder to fill. One rename makes its files those that `model_file` finds.

    The folder itself stays, with anything that the user keeps in it.
    """
    path = Path(folder).resolve()
    with _plain_errors(folder):
        path.mkdir(parents=True, exist_ok=True)
        _move_in(path)
        with _scratch(path) as scratch:
            (fresh := scratch / "model").mkdir()
            yield fresh
            for file in fresh.iterdir():
                _seal(file, path / file.name)
            _sync_folder(fresh)
            _rename(fresh, path / _INCOMING)
        _move_in(path)


@contextmanager
def replacing(file: PathLike) -> Iterator[Path]:
    """Yield a path to write, in a scratch folder. It takes the place of `file` only once it is complete."""
    path = Path(file).resolve()
    with _plain_errors(file), _scratch(path.parent) as scratch:
        yield (fresh := scratch / "file")
        _seal(fresh, path)
        _rename(fresh, path)


def discard_partial_writes(folder: PathLike) -> None:
    """Free the space that a killed writer had taken."""
    for scratch in Path(folder).glob(f"{_PARTIAL}*"):
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _plain_errors(target: PathLike) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DynmemError(f"{target}: cannot be written ({cause})") from None


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """Beside the target, as a rename is atomic only within one file system."""
    with tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=parent) as name:
        yield Path(name)


def _move_in(folder: Path) -> None:
    if (incoming := folder / _INCOMING).exists():
        for file in sorted(incoming.iterdir()):
            _rename(file, folder / file.name)
        incoming.rmdir()


def _seal(fresh: Path, replaced: Path) -> None:
    """Put a file on the disk, with the permissions of the one that it will replace."""
    with fresh.open("rb+") as written:
        os.fsync(written.fileno())
    if replaced.exists():
        shutil.copymode(replaced, fresh)


def _rename(source: Path, target: Path) -> None:
    source.replace(target)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """So that a power cut cannot undo a rename. Windows and some network file systems refuse this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

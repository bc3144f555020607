"""Where the application's folders are: a checkout's top, or `course/` in the installed package."""

from pathlib import Path

from kernelscope_engine.base.errors import InputError

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "kernels"


def read_bytes(path: Path, most: int) -> bytes:
    """One more than `most` if there are, by which the caller tells that it is too long."""
    try:
        with path.open("rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check the name.") from None

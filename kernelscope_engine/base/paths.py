"""Where the application's folders are: a checkout's top, or `course/` in the installed package."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "kernels"

"""The exercise that docs/exercises.md prints, as files."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[3] / "docs" / "exercises.md"


def write_example(root, name="double", changes=()):
    """Each change is (file, old, new)."""
    files = dict(re.findall(r"`double/(\S+)`\n\n```\w+\n(.*?)```", MANUAL.read_text("utf-8"), re.S))
    for file, old, new in changes:
        assert old in files[file]
        files[file] = files[file].replace(old, new)
    (root / name).mkdir()
    for file, text in files.items():
        (root / name / file).write_text(text, "utf-8")
    return root / name

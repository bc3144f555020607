"""HTML comes from Jinja macros: those of NAME.py are in NAME.jinja, beside it."""

from functools import cache
from pathlib import Path


def render(module_file: str, macro: str, /, *values: object, **named: object) -> str:
    """Every value is escaped, unless it came from `render` itself."""
    markup: str = getattr(_macros(module_file), macro)(*values, **named)
    return markup


@cache
def _macros(module_file: str) -> object:
    import jinja2  # here, since `check` and `bench` run without it

    path = Path(module_file).with_suffix(".jinja")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(path.parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(path.name).module

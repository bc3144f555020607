"""What both kinds of workbench show about a run."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

import streamlit as st

from kernelscope_engine.base.errors import BuildError, DeviceError, InputError
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.tracing.cost.profiles import PROFILES, Profile
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.controls import Choice
from pages.shared import exports, link, results
from tools import verdict
from tools.export.material import Material
from tools.workbench import costs

Result = TypeVar("Result")
Args = TypeVarTuple("Args")
Failure = InputError | DeviceError

_OWN = "own"
_PROFILE = Choice("profile", "Counted for", (*PROFILES, _OWN))
_NUMBERS = {
    "width": Choice("warp", "Sub-group width", (2, 4, 8, 16, 32, 64)),
    "segment_bytes": Choice("segment", "Segment, in bytes", (16, 32, 64, 128, 256)),
    "banks": Choice("banks", "Banks", (4, 8, 16, 32, 64)),
}


def attempt(
    key: str, run: str, compute: Callable[[*Args], Result], *args: *Args
) -> Result | Failure:
    """A failure is remembered too, or an endless loop would be waited for on every click."""

    def caught(_: str, *args: *Args) -> Result | Failure:
        try:
            return compute(*args)
        except (InputError, DeviceError) as error:
            return error.with_traceback(None)

    return results.remembered(key, caught, run, *args)


def badge(is_good: bool | None, headline: str, details: Sequence[str] = ()) -> None:
    st.html(verdict.badge(is_good, headline, details))


def failure_badge(error: Failure) -> None:
    if isinstance(error, BuildError):
        badge(False, "Did not build", ["Click an error to see its line."])
    else:
        badge(False, "Did not run" if isinstance(error, InputError) else "Did not finish")


def driver_log(error: Failure) -> None:
    if isinstance(error, DeviceError) and error.log.strip():
        st.expander("What the driver said").code(error.log[:20_000], language=None)


def _profile_name() -> str:
    """A link that gives a number, and no profile, means the model that those numbers set."""
    asked = st.query_params.get(_PROFILE.key, "")
    has_numbers = any(choice.key in st.query_params for choice in _NUMBERS.values())
    return asked if asked in _PROFILE.options else _OWN if has_numbers else "nvidia"


def model() -> Profile:
    """The cost model's controls lie below the player, whose lock-step follows them."""
    asked = {field: (c, st.query_params.get(c.key, "")) for field, c in _NUMBERS.items()}
    numbers: dict[str, Any] = {f: int(n) for f, (c, n) in asked.items() if n in map(str, c.options)}
    return PROFILES.get(_profile_name()) or Profile(**numbers)


def _title(name: str) -> str:
    return PROFILES.get(name, Profile()).title


def below_the_player(trace: Trace, scene: Scene) -> None:
    st.header("What each line costs")
    with st.container(horizontal=True):
        bound = link.kept_in_url(_PROFILE, _profile_name())
        st.selectbox(options=_PROFILE.options, format_func=_title, width=200, **bound)
        for field, choice in _NUMBERS.items() if _profile_name() == _OWN else ():
            bound = link.kept_in_url(choice, getattr(Profile, field), is_always_written=True)
            st.selectbox(options=choice.options, width=170, **bound)
    st.html(Path(costs.__file__).with_suffix(".css"))
    st.html(results.remembered("costs", costs.as_html, trace, model()))
    is_cuda = trace.program.language == "cuda"
    st.caption(costs.about(model(), trace.program.language))
    st.caption(trace.say(results.ORDER) if is_cuda else results.ORDER_IS_A_MODEL)
    exports.offer(Material("workbench", trace.kernel, scene, f"recorded on {trace.device}"))

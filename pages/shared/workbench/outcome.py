"""What both kinds of workbench show about a run."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, TypeVarTuple

import streamlit as st

from kernelscope_engine.base.errors import BuildError, DeviceError, InputError
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.tracing.analysis.cost import Machine
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.controls import Choice
from pages.shared import exports, link, results
from tools import verdict
from tools.export.material import Material
from tools.workbench import costs

Result = TypeVar("Result")
Args = TypeVarTuple("Args")
Failure = InputError | DeviceError

_MODEL = {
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


def badge(is_good: bool, headline: str, details: Sequence[str] = ()) -> None:
    st.html(verdict.badge(is_good, headline, details))


def failure_badge(error: Failure) -> None:
    if isinstance(error, BuildError):
        badge(False, "Did not build", ["Click an error to see its line."])
    else:
        badge(False, "Did not run" if isinstance(error, InputError) else "Did not finish")


def driver_log(error: Failure) -> None:
    if isinstance(error, DeviceError) and error.log.strip():
        st.expander("What the driver said").code(error.log[:20_000], language=None)


def machine() -> Machine:
    """The cost model's controls lie below the player, whose lock-step follows the width."""
    numbers = {}
    for field, choice in _MODEL.items():
        asked = st.query_params.get(choice.key, "")
        numbers[field] = (
            int(asked) if asked in map(str, choice.options) else getattr(Machine, field)
        )
    return Machine(**numbers)


def below_the_player(trace: Trace, scene: Scene) -> None:
    st.header("What each line costs")
    with st.container(horizontal=True):
        for field, choice in _MODEL.items():
            bound = link.kept_in_url(choice, getattr(Machine, field))
            st.selectbox(options=choice.options, width=170, **bound)
    st.html(Path(costs.__file__).with_suffix(".css"))
    st.html(results.remembered("costs", costs.as_html, trace, machine()))
    st.caption(costs.about(machine()))
    st.caption(results.ORDER_IS_A_MODEL)
    exports.offer(Material("workbench", trace.kernel, scene, f"recorded on {trace.device}"))

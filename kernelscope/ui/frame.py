"""What surrounds every page: navigation, the device picker, and errors as sentences."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import streamlit as st

from kernelscope.device.discovery import choose_device, survey, survey_again
from kernelscope.device.drivers import install_advice
from kernelscope.device.info import Device
from kernelscope.errors import DeviceError, InputError
from kernelscope.ui.text import literal
from kernelscope.view.controls import PageLink

SIDEBAR_WIDTH = 290


def open_page(title: str, pages: Sequence[PageLink]) -> None:
    _calm_the_garbage_collector()
    # Our own icon: the browser would fetch a Material one from the internet.
    st.set_page_config(title, str(Path(__file__).with_name("icon.svg")), "wide", SIDEBAR_WIDTH)
    st.html(Path(__file__).with_name("page.css"))
    with st.sidebar:
        st.html('<div class="brand">Kernelscope</div>')
        with st.container(horizontal=True, gap="xxsmall"):
            for page in pages:
                st.page_link(page.script, label=page.label)


def pick_device() -> Device | None:
    """The sidebar's device, or None if none works."""
    with st.sidebar:
        with st.spinner("Trying each OpenCL device…"):
            devices = {str(device): device for device in survey().devices}
        if not devices:
            return None
        try:
            preferred = choose_device()
        except (InputError, DeviceError) as error:
            st.warning(literal(error))
            preferred = survey().devices[0]
        name = st.selectbox(
            "Device",
            list(devices),
            list(devices).index(str(preferred)),
            key="device",
            bind="query-params",
            persist_state="session",
        )
    return devices[name]


def explain_no_device() -> None:
    st.warning(
        f"**No working OpenCL device was found, so no kernel has run.** To get one, "
        f"{install_advice()}."
    )
    for rejection in survey().rejected:
        st.caption(literal(f"{rejection.name}: {rejection.reason}"))
    st.button("Look for devices again", on_click=survey_again)


@contextmanager
def errors_as_sentences() -> Iterator[None]:
    """Shows a bad setting or a failed device, and ends the page there."""
    try:
        yield
    except (InputError, DeviceError) as error:
        explain(error)
        st.stop()


def explain(error: InputError | DeviceError) -> None:
    if isinstance(error, InputError):
        st.warning(literal(error))
        return
    st.error(literal(error))
    if error.log.strip():
        st.expander("What the driver said").code(error.log, language=None)
    st.button("Run again")


@cache
def _calm_the_garbage_collector() -> None:
    """A scene is many small objects, and each collection would walk all that was imported."""
    gc.freeze()
    gc.set_threshold(200_000)

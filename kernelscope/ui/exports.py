"""The section that saves what the player shows.

A lesson calls `offer(material_of(lesson, settings, showing))`. Its page passes `material_of` in,
from lessons/exporting/material.py. Any other page calls `offer(Material(name, title, scene))`.
"""

import streamlit as st

from kernelscope.export.material import Material
from kernelscope.view.drawing import as_png
from kernelscope.view.palette import THEMES
from kernelscope.view.standalone import player_page
from kernelscope.view.still import still


@st.fragment
def offer(material: Material) -> None:
    """Once in a page. It does nothing while it is closed."""
    section = st.expander("Take it to the slides", key="still", on_change="rerun")
    if not section.open:
        return
    scene = material.scene
    track = scene.tracks[0]
    theme = THEMES["dark" if st.context.theme.type == "dark" else "light"]
    asked = section.number_input("Step", 0, value=None, key="still_step", bind="query-params")
    done = scene.opening if asked is None else min(asked, len(track.steps))
    section.image(as_png(lambda: still(scene, track, done, theme)), width="stretch")
    section.download_button(
        "HTML", lambda: player_page(scene, material.title, material.note), f"{material.name}.html"
    )

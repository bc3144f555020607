"""Shows a lesson's story."""

from collections.abc import Iterable

import streamlit as st

from kernelscope_engine.figures.studio import png_of
from lessons._kit.blocks import Aside, Block, Heading, Picture, Playing, Prose, Question, Verdict
from lessons._kit.story import Folded
from pages.shared import frame, results
from pages.shared.text import literal


def show(blocks: Iterable[Block]) -> None:
    """Each is drawn before the next is asked for, so a story may draw controls between them."""
    pictures = []
    for block in blocks:
        match block:
            case Heading(text):
                st.header(text)
            case Folded(markdown, title):
                st.expander(title).markdown(markdown)
            case Prose(markdown):
                st.markdown(markdown)
            case Aside(text):
                st.caption(literal(text))
            case Picture():
                pictures.append((st.container(), block))
            case Verdict(run):
                results.verdict(run)
            case Playing(scene, tallest):
                results.player(scene, "explorer", tallest=tallest, with_facts=False)
            case Question(ask, answer):
                with st.container(border=True, gap="xsmall"):
                    st.markdown(ask)
                    st.expander("Show the answer").markdown(answer)
    for place, picture in pictures:  # last, since they are slow
        png = png_of(picture.make, frame.theme(), frame.leave_if_outdated)
        frame.leave_if_outdated()  # or this picture would take the next run's file away
        place.image(png, width="stretch", output_format="PNG", alt=picture.description)

"""The glossary."""

from pathlib import Path

import streamlit as st

from lessons._course import glossary
from lessons._course.catalog import PAGES
from lessons._course.route import HOME
from pages.shared import frame
from pages.shared.blocks import show

frame.open_page("Glossary", PAGES)
with st.container(gap=None, key="heading"):
    st.title(glossary.TITLE)
    st.caption(glossary.AIM)
st.html(Path(__file__).parent / "shared/glossary.css")
with st.container(key="glossary"):
    show(glossary.blocks(lambda name: "./" if name == HOME else name))

"""Keeps text as text: Streamlit reads Markdown in nearly every label and message."""

import re


def literal(text: object) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Streamlit finds links and :emoji: after it has removed the backslashes.
    return re.sub(r"(?i)\\[:@]|www(?=\\\.)", "\\g<0>\u2060", escaped)

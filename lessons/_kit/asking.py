"""The form that every lesson's questions take."""

from lessons._kit.blocks import Question


def question(ask: str, result: str, reason: str) -> Question:
    """The result stands first and in bold, to be held against the prediction at a glance."""
    return Question(ask, f"**{result}.** {reason}")

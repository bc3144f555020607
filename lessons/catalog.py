"""The pages, in the order of the course."""

from kernelscope.view.controls import PageLink

LESSONS = (
    PageLink(
        "pages/im2col.py",
        "im2col",
        "How sliding windows become the rows of a matrix: vector loads, masks for padding, and "
        "what the copies cost.",
    ),
)
PAGES = (PageLink("app.py", "Home"), *LESSONS)

"""The im2col lesson."""

from kernelscope.ui.lesson_page import lesson_page
from lessons.catalog import PAGES
from lessons.im2col.lesson import LESSON

lesson_page(LESSON, PAGES)

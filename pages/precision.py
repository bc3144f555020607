"""The precision lesson."""

from kernelscope.ui.lesson_page import lesson_page
from lessons.catalog import PAGES
from lessons.precision.lesson import LESSON

lesson_page(LESSON, PAGES)

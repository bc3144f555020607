"""The layouts lesson."""

from kernelscope.ui.lesson_page import lesson_page
from lessons.catalog import PAGES
from lessons.layouts.lesson import LESSON

lesson_page(LESSON, PAGES)

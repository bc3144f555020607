"""The binarization lesson."""

from kernelscope.ui.lesson_page import lesson_page
from lessons.binarization.lesson import LESSON
from lessons.catalog import PAGES

lesson_page(LESSON, PAGES)

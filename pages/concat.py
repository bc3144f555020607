"""The concat lesson."""

from kernelscope.ui.lesson_page import lesson_page
from lessons.catalog import PAGES
from lessons.concat.lesson import LESSON
from lessons.exporting.material import material_of

lesson_page(LESSON, PAGES, material_of)

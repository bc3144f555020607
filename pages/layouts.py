"""The layouts lesson."""

from lessons._course.catalog import PAGES
from lessons.layouts.lesson import LESSON
from pages.shared.lesson_page import lesson_page

lesson_page(LESSON, PAGES)

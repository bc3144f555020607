"""Exercises: their format, the shipped ones, and the grader."""

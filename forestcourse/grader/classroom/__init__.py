"""Grading a whole class: who handed in what, and the results."""

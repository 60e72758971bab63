"""Grading somewhere other than the instructor's own Linux: on Gradescope, or in a container."""

"""Lessons: one Markdown file of prose, maths and live figures becomes one page."""

"""Lessons in from other tools and other machines, and out to them."""

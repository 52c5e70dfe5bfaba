"""Markdown that is not ours alone: its outline, its front matter, and our blocks in it."""

"""Entries that a team shares through git: the merge driver, and repairs after a merge without it."""

"""Finds the lines of a project's instruction files that mislead, are stale, are broken, or conflict."""

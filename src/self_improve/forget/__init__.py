"""Takes a text or an entry out of everything that we keep."""

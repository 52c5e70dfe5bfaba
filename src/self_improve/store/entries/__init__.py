"""The entries in `.learnings/`, read and edited without loss."""

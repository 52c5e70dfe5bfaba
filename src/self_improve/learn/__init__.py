"""From a session's events to lessons."""

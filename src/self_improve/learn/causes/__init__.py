"""One file a family of failures: is it a lesson, where does it hold, and how is it said."""

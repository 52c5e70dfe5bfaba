"""Where a session stands: its state, its working buffer, its WAL, and the daily notes."""

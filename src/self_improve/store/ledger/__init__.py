"""What happened on this machine, in SQLite."""

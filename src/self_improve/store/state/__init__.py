"""The small files that hooks use without a lock: pending logs, what a session has seen, the index."""

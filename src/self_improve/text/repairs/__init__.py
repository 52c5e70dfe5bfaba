"""Which calls would fail for a mechanical reason, and what they become."""

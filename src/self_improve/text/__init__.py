"""What a text means, with no disk."""

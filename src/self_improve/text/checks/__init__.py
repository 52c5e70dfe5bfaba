"""What an entry's Check says, and whether a call breaks it."""

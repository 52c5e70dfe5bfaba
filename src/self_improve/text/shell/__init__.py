"""What a command line runs, and what that does."""

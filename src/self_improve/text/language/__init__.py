"""What the user's words ask for."""

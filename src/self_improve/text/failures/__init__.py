"""What a call's output says went wrong."""

"""What else the entries and the workspace call for. Each scan yields proposals."""

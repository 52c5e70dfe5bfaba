"""Where things live, and how a file is read, locked and written."""

"""Everything on disk: workspaces, entries, the pending log, the ledger and the index."""

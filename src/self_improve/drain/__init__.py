"""Moves events into the ledger, and lessons into entries. It judges nothing."""

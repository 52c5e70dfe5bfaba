"""What is going wrong, in any log or in our own ledger: `analyze`, `evolve` and `gate`."""

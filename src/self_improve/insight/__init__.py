"""What is going wrong, in any log or in our own ledger, and whether it is getting better."""

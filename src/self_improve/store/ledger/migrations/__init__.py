"""The steps from each earlier format of the ledger to the next. One that has been released never changes."""

"""One file a family of failures, with its wordings, samples and sentences. `table` has their order."""

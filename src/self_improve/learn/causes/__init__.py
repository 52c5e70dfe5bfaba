"""One file a family of failures. Each names its FAMILIES, and `judge` says what lesson a case holds, if any."""

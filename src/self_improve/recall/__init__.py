"""Which lessons come back, when, and in what words."""

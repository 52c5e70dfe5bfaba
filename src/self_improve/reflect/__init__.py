"""From entries to rules and guards, behind an evaluator, and back out again."""

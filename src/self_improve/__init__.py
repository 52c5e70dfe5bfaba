"""A coding agent does not make the same mistake twice."""

"""From events to entries."""

"""The handlers that a host waits for. Every import here is paid on every tool call."""

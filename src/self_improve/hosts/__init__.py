"""One folder a host: its payloads, its settings and its transcripts."""

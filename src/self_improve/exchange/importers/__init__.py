"""One file a format. Each has `NAME`, `locate(path)` and `read(path, project)`."""

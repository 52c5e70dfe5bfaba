"""From a log in any common format to records. `log.Log` is the way in; the rest is one file a format."""

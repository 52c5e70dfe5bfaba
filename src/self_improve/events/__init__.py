"""What happened, in terms that no host owns. Standard library only: the hooks import this."""

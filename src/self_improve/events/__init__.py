"""What happened, in terms that no host owns."""

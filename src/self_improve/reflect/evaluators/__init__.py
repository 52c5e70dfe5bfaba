"""The sceptic between a proposal and a rules file. `rules` always runs; a model, if chosen, must agree as well."""

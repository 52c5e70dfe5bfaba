"""Whether it is getting better: the facts, and the page that shows them."""

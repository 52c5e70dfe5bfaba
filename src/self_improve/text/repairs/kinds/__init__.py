"""One file for each kind of repair. `table` lists them."""

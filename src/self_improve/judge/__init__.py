"""What the model that the user chose is asked, and how its answers are checked."""

"""What is wrong with a dataset, and a repaired copy of it."""

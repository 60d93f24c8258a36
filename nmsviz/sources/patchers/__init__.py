"""One file for each format whose files can be corrected where they stand."""

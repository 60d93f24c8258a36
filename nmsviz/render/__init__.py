"""Results to pictures, sentences and files."""

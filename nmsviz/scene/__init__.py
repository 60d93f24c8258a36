"""One picture with its boxes and settings: what a page shows and a user saves."""

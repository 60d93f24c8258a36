"""Where boxes and pictures come from."""

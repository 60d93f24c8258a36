"""Which NMS settings are best on a dataset, and what they cost."""

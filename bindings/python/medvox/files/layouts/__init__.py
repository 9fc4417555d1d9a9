"""Which files make up which case: in folders, patterns and datalists, and what a dataset.json says of them."""

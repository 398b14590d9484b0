"""Adding photos as tasks, and training on them."""

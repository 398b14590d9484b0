"""Other people's methods, each on the pieces that ours use."""

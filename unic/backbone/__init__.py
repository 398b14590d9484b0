"""The frozen networks: their weights, their one forward pass, and the device."""

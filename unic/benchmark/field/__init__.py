"""What users meet: other cameras, clutter, untaught cultivars and the breeder's questions."""

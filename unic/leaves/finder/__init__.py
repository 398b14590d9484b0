"""Where the leaves lie in a photo. `finding` has the ways to ask."""

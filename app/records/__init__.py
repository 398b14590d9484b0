"""Questions about a collection, and the rules that keep its records and files in step."""

"""Walking a trial with a phone: its sheet, the shots, and what becomes of them."""

"""What people do with Unic: the workflows, and the page, terminal and worker that run them."""

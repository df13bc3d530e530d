"""What we tell a lead about a dataset: its figures, and the page that shows them."""

"""From votes and signals to what becomes of each item and row."""

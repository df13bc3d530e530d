"""What is computed from an item's content: vectors, image fingerprints and model opinions."""

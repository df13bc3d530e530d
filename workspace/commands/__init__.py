"""One short function for each command, which reads as a list of steps. `api` is their public face."""

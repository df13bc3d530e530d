"""The steps behind each command. `workspace.api` lists the ones that are public."""

"""`serve`: Argilla, the lead's page and the work that goes on beside them, in one server."""

"""The store on someone else's Argilla server, through its REST API."""

"""The lead's page, /lead.

The server checks who is asking (`routes`), and passes the request to a process of its own (`desk`), so that working
out fates never holds up an annotator. That renders the view from a `snapshot` of the dataset, with the report's
templates. The browser's script only fetches views and sends the buttons' actions.
"""

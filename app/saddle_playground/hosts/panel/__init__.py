"""The playground inside Panel: on a server, in another app, or in a notebook."""

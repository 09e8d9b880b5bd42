"""The pages, the command line and the static export."""

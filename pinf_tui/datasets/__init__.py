"""Importing, listing, labelling, removing and fetching networks."""

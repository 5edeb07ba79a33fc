"""A table of what is known about participants. It goes by their names, so it outlives a replacement of the edges."""

"""What kind of network is this? The atlas of public networks gives the answer."""

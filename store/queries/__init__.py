"""The SQL of the analyses, on one attached network."""

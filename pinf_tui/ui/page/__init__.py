"""One network's page, with one file for each section."""

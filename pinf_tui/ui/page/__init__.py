"""One network's page, and its sections."""

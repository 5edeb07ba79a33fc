"""The workspace folder: networks' records, files and stored results."""

"""The Textual app. It shows what is stored, and hands all computing to worker processes."""

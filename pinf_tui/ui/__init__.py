"""The Textual app. It shows what is stored, and hands all computing to worker processes."""

import os

# Textual waits for the next frame before each of the paints that follow a key. It reads this on import.
os.environ.setdefault("TEXTUAL_FPS", "240")

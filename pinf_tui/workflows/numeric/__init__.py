"""The parts of workflows that need numpy. They are imported only when something must be computed."""

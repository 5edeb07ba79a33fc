"""The dialogs, each with what follows from its answer."""

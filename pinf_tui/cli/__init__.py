"""Arguments in, tables out. Data goes to standard output; progress and messages go to standard error."""

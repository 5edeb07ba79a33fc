"""What follows a key: the dialog to show, the job to queue, and what to do with its outcome."""

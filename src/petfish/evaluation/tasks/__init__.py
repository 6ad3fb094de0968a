"""One file a task. Each makes the trials that the inputs allow."""

"""One thin file a command: parse, call the API, print."""

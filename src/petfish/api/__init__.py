"""The public functions, one file a command. They join the layers."""

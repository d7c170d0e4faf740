"""What public tables say about languages that a table lacks."""

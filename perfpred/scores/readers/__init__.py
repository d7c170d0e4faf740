"""A reader per format, each giving raw rows."""

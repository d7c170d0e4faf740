"""Measure scores with a real encoder. Importing this needs neither torch nor transformers."""

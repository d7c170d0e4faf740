"""Test the advice of `plan` and `next` against measured outcomes."""

"""Predict how a multilingual model scores where it was never tested."""

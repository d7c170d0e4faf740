"""One identity for a language, whatever its spelling."""

from perfpred.languages.identity import Language, match, resolve

__all__ = ["Language", "match", "resolve"]

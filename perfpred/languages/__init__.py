"""One identity for a language, whatever its spelling."""

from perfpred.languages.identity import NO_LANGUAGE, UNDETERMINED, Language, match
from perfpred.languages.spellings import find_key, is_language, resolve

__all__ = ["NO_LANGUAGE", "UNDETERMINED", "Language", "find_key", "is_language", "match", "resolve"]

"""The kinds of task, one to a file."""

from perfpred.collect.kinds.base import Kind
from perfpred.collect.kinds.classification import Classification
from perfpred.collect.kinds.entities import Entities
from perfpred.collect.kinds.parts_of_speech import PartsOfSpeech

__all__ = ["Classification", "Entities", "Kind", "PartsOfSpeech"]

"""Pictures of an evaluation, and a page that holds them."""

from perfpred.report.gallery import pictures

__all__ = ["pictures"]

"""Pictures of an evaluation, and a page that holds them."""

from perfpred.report.findings import Findings
from perfpred.report.gallery import pictures
from perfpred.report.page import write_report

__all__ = ["Findings", "pictures", "write_report"]

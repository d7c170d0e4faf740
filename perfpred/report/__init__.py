"""Results as text, as pictures, and as a page that holds them.

The exports are imported on first use, so that printing text does not wait for Matplotlib.
"""

lazy from perfpred.report.findings import Findings
lazy from perfpred.report.gallery import pictures
lazy from perfpred.report.page import write_report

__all__ = ["Findings", "pictures", "write_report"]

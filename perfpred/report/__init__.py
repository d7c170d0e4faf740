"""Results as text, as pictures, and as a page that holds them.

The exports are imported on first use, so that printing text does not wait for Matplotlib.
"""

from typing import TYPE_CHECKING

from perfpred.exports import lazy

if TYPE_CHECKING:
    from perfpred.report.findings import Findings
    from perfpred.report.gallery import pictures
    from perfpred.report.page import write_report

__all__ = ["Findings", "pictures", "write_report"]
__getattr__ = lazy(
    __name__,
    {"Findings": "report.findings", "pictures": "report.gallery", "write_report": "report.page"},
)

"""Results as JSON and as self-contained HTML pages."""

from forgetdb.reports.describing import save_html
from forgetdb.reports.serialising import as_json, save_results

__all__ = ["as_json", "save_html", "save_results"]

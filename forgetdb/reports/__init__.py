"""Results as JSON, as text and as self-contained HTML pages."""

from forgetdb.reports.json_form import as_json, save_results
from forgetdb.reports.layouts import as_text, save_html

__all__ = ["as_json", "as_text", "save_html", "save_results"]

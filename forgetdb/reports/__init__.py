"""Results as JSON, as text and as self-contained HTML pages."""

from forgetdb.reports.certificate_page import Certificate, check_certificate
from forgetdb.reports.json_form import as_json, save_results
from forgetdb.reports.layouts import as_text, save_html

__all__ = ["Certificate", "as_json", "as_text", "check_certificate", "save_html", "save_results"]

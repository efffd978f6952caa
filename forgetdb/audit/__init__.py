"""Probes, their replay after a delete, and the verdict."""

from forgetdb.audit.auditor import Baseline, ask_full, ask_full_of_the_store, check_retention, replay
from forgetdb.audit.probes import Case
from forgetdb.audit.results import Audit, FactResult, Hit, ProbeResult, Trace

__all__ = [
    "Audit",
    "Baseline",
    "Case",
    "FactResult",
    "Hit",
    "ProbeResult",
    "Trace",
    "ask_full",
    "ask_full_of_the_store",
    "check_retention",
    "replay",
]

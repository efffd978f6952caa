"""Prometheus metrics and the access log. Both know a request by its route alone, and so hold no names."""

import logging
import time
from collections import Counter
from collections.abc import Container, Sequence
from datetime import UTC, datetime
from http import HTTPMethod

import prometheus_client as prometheus
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forgetdb import Backlog, Status

MEDIA_TYPE = prometheus.CONTENT_TYPE_LATEST
_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_BACKLOG = {
    "open_reviews": ("open_reviews", "Records that await a decision."),
    "unscrubbed_erasures": ("unscrubbed", "Erasures whose bytes may still be on disk."),
    "unfinished_audits": ("unfinished_audits", "Forgets whose audit was interrupted."),
    "held_records": ("held", "Records that holds have kept from forgets."),
    "overdue_records": ("overdue", "Held records whose hold has ended."),
}


class Metrics:
    def __init__(self) -> None:
        self._registry = prometheus.CollectorRegistry()
        self.requests = prometheus.Counter(
            "forgetdb_http_requests", "Requests answered.", ("method", "route", "status"), registry=self._registry
        )
        self.seconds = prometheus.Histogram(
            "forgetdb_http_request_seconds", "Time to answer.", ("route",), registry=self._registry, buckets=_BUCKETS
        )

    def exposition(self, backlogs: Sequence[Backlog]) -> bytes:
        """Summed over the namespaces, whose names may be people's."""
        store = prometheus.CollectorRegistry()

        def gauge(name: str, meaning: str, *labels: str) -> prometheus.Gauge:
            return prometheus.Gauge(f"forgetdb_{name}", meaning, labels, registry=store)

        forgets = sum((Counter(backlog.forgets) for backlog in backlogs), Counter[Status]())
        by_status = gauge("forgets", "Forgets in the ledger, by their status when audited.", "status")
        for status in (status for status in Status if status not in (Status.WITHDRAWN, Status.FAILED, Status.DUE)):
            by_status.labels(status).set(forgets[status])
        for name, (field, meaning) in _BACKLOG.items():
            gauge(name, meaning).set(sum(getattr(backlog, field) for backlog in backlogs))
        now = datetime.now(UTC)
        oldest = min(filter(None, (backlog.oldest_review for backlog in backlogs)), default=now)
        gauge("oldest_review_seconds", "How long a forget has waited for a decision.").set(
            (now - oldest).total_seconds()
        )
        return prometheus.generate_latest(self._registry) + prometheus.generate_latest(store)


class Observed:
    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Container[str], *, log: bool) -> None:
        self._app, self._metrics, self._routes, self._log = app, metrics, routes, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._note(scope, message["status"], time.perf_counter() - began)
            await send(message)

        await self._app(scope, receive, noting)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = scope["path"] if scope["path"] in self._routes else "other"
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        if self._log:
            moment = datetime.now(UTC).isoformat(timespec="milliseconds")
            logging.getLogger("forgetdb.access").info(
                "%s %s %s %d %.1f ms", moment, method, route, status, 1e3 * seconds
            )

"""The calls that check, export and look after a store."""

import re
from collections.abc import Sequence

from forgetdb.audit.grid import GridReport
from forgetdb.client.opened import Opened
from forgetdb.data.records import (
    Head,
    Progress,
    ScrubReport,
    no_progress,
)
from forgetdb.formats import ledger_file, row_reader
from forgetdb.formats.files import FilePath, as_path
from forgetdb.formats.prompt_file import read_prompts
from forgetdb.formats.row_reader import Format
from forgetdb.identity.requests import Closure
from forgetdb.ledger.origins import checked_user
from forgetdb.operations.checks import grid as grid_run
from forgetdb.operations.checks import recovery, verify
from forgetdb.operations.contents import export
from forgetdb.operations.tables import sweep as sweeping
from forgetdb.operations.upkeep import backup, index, overview, scrub
from forgetdb.support.errors import InvalidInput
from forgetdb.support.thresholds import RADIUS
from forgetdb.text.inputs import (
    MAX_RESULTS,
    checked_if_given,
    checked_number,
    checked_page,
    checked_text,
)


class UpkeepCalls(Opened):
    def export(
        self, path: FilePath, *, format: Format | None = None, entity: str | None = None, held: bool = False
    ) -> export.ExportReport:
        """Write every triplet, all about one entity, or what is `held`, in a format that `load` reads."""
        file = as_path(path)
        file_format = row_reader.format_of(file, format)
        if held:
            return export.export_held(self._session, file, file_format, *checked_if_given(entity=entity))
        if entity is None:
            return export.export(self._session, file, file_format)
        return export.export_entity(self._session, file, file_format, entity)

    def status(self) -> overview.StoreStatus:
        """Counts, versions and the chain's head."""
        return overview.status(self._session)

    def backlog(self) -> overview.Backlog:
        """Forgets by status, and what awaits a review, a scrub or a release. It counts no stored rows."""
        return overview.backlog(self._session)

    def namespaces(self) -> list[str]:
        """Every namespace of the store that has been written to."""
        return self._session.database.namespaces()

    def verify(
        self,
        entity: str | None = None,
        *,
        relations: Sequence[str] = (),
        head: FilePath | None = None,
        finish: bool = False,
        changed: bool = False,
        sweep: bool = False,
        accept: Sequence[str] = (),
        by: str | None = None,
        progress: Progress = no_progress,
    ) -> verify.VerifyReport:
        """Check that all that was erased, or all of one entity, is still gone, and that the receipts are whole.

        `relations` names erased relations to replay for `entity`. `head` is an earlier report's `head`, or an
        exported ledger, which the chain must still contain. `finish` completes interrupted audits.
        `changed` reads only what was written since the last full check, where that is enough.
        `sweep` also reads every table of the database. `accept` are the ids of its findings that are someone else's.
        """
        if entity is not None:
            checked_text(entity, "entity")
        given = [relations] if isinstance(relations, str) else relations
        wordings = [checked_text(relation, "relation") for relation in given]
        expected = None if head is None else _head(head)
        accepted = [checked_text(id_, "finding") for id_ in ([accept] if isinstance(accept, str) else accept)]
        swept = (
            sweeping.sweep(self._session, entity, accepted, checked_user(by), progress) if sweep or accepted else None
        )
        report = verify.verify(
            self._session, entity, wordings, expected, finish=finish, changed=changed, progress=progress
        )
        report.sweep = swept
        return report

    def audit(
        self,
        *prompts: FilePath,
        closure: Closure = "radius",
        radius: float = RADIUS,
        top1_anyway: bool = False,
        encoding: str = "utf-8",
        progress: Progress = no_progress,
    ) -> GridReport:
        """Ask the prompts of these files or folders under FULL, DEL-ON and DEL-OFF. The store is left unchanged.

        With `top1_anyway`, a lookup that passes no threshold is answered by the nearest row all the same.
        """
        if not prompts:
            raise InvalidInput("give at least one prompt file")
        asked = [prompt for path in prompts for prompt in read_prompts(as_path(path), encoding)]
        return grid_run.run_grid(self._session, asked, closure, radius, progress, top1_anyway=top1_anyway)

    def erasures(self, after: int = 0, limit: int = MAX_RESULTS) -> list[overview.Erased]:
        """The erasures past a position, oldest first, for purging caches. They hold ids and no text."""
        return overview.erasures(self._session, *checked_page(after, limit))

    def scrub(self, *, wait: float = 5.0, attached: bool = False) -> ScrubReport:
        """Remove erased bytes from the database's files. Each obstacle is given `wait` seconds to clear.

        With `attached`, the attached tables are rewritten too, and the application waits for each meanwhile.
        """
        return scrub.scrub(self._session, checked_number(wait, "wait", 0, 86_400), attached=attached)

    def distribute(self) -> list[str]:
        """Spread the whole store over a Citus cluster by namespace, and return the workers. It can be repeated."""
        return index.distribute(self._session.database)

    def export_ledger(self, path: FilePath) -> str:
        """Write the receipts, which hold no text, to a file, and return the chain's head."""
        return str(recovery.export_ledger(self._session, as_path(path)))

    def apply_ledger(
        self, path: FilePath | None = None, *, changed: bool = False, progress: Progress = no_progress
    ) -> recovery.ApplyReport:
        """Take in an exported ledger, if given, and erase again whatever matches a past erasure.

        Without a file, `changed` reads only what was written since the last full check, as in `verify`.
        """
        return recovery.apply_ledger(
            self._session, None if path is None else as_path(path), progress, only_changes=changed
        )

    def backup(self, path: FilePath) -> None:
        """Write every namespace of a folder store to one file. The key is not in it."""
        backup.backup(self._session, as_path(path))


def _head(given: FilePath) -> Head:
    if written := re.fullmatch(r"(\d{1,18}):([0-9a-f]{64})?", str(given).strip()):
        return Head(int(written[1]), written[2] or "")
    return ledger_file.read(as_path(given))[1]

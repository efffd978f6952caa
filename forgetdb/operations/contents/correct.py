"""Replacing a value. A correction is no erasure: the old value may be written again."""

from dataclasses import replace

from forgetdb.collections.actions import Action, Delete, Unlabel
from forgetdb.data.records import Counts, Row
from forgetdb.identity.requests import Request
from forgetdb.identity.targets import resolve
from forgetdb.ledger import chain
from forgetdb.ledger.recorder import changes
from forgetdb.operations.contents import add
from forgetdb.operations.session import Session
from forgetdb.support.errors import InvalidInput


def replace_value(session: Session, new: Row) -> Counts:
    with session.write() as (contents, history):
        graph = contents.graph
        target = resolve(graph, Request(new.subject, new.relation, closure="alias"), session.hasher)
        if new.owners:
            old = [row for row in target.rows if not row.owners or new.owners[0] in row.owners]
        else:
            old = list(target.rows)
            owners = {row.owners for row in old}
            if len(owners - {()}) > 1 or any(len(each) > 1 for each in owners):
                raise InvalidInput("the values have several owners; say whose is to be replaced")
            new = replace(new, owners=max(owners, default=()))
        writer = add.Writer(session, contents, history)
        last_id = contents.transaction.rows.last_id()
        writer.admit([new])
        counts = writer.finish()
        add.embed_rows(session, contents.transaction, contents.transaction.rows.after(last_id, 1))
        # If the new value was refused, the old one is better than none.
        actions: list[Action] = [
            Unlabel(row, new.owners) if len(row.owners) > 1 else Delete(row)
            for row in old
            if row.triplet != new.triplet and not counts.suppressed
        ]
        if actions:
            contents.collections.apply(actions)
            chain.append(contents.entries, session.hasher, "replace", **changes(actions))
    counts.replaced = len(actions)
    return counts

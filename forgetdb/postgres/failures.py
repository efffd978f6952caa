"""Turns driver errors into ours. The server's own words may quote values or a password, so none are kept."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from sqlalchemy import exc

from forgetdb.support.errors import StoreError, StoreUnavailable

_CONNECTION_CAUSES = {
    "password": "the password is missing or wrong",
    'role "': "the role does not exist or may not log in",
    "does not exist": "the database does not exist",
    "no such database": "the database does not exist",
    "pg_hba.conf": "the server does not admit this client (pg_hba.conf)",
    "refused": "the connection was refused",
    "no such file": "no server is listening on the socket",
    "resolve": "the host name does not resolve",
    "timeout": "the connection timed out",
    "too many": "the server has no free connection",
    "the database system is": "the server is starting, stopping or recovering",
    "ssl": "the TLS negotiation failed",
    "invalid": "the URL is malformed",
}
_STATE_CAUSES = {
    "53100": "the database's disk is full",
    "53200": "the database server is out of memory",
    "25006": "the database is read-only, as a replica is",
    "25P03": "the database ended a transaction that waited longer than its idle_in_transaction_session_timeout",
    "25P04": "the database ended a transaction that ran longer than its transaction_timeout",
    "42501": "the database role lacks a privilege that this needs",
    "42P01": "a table of the store is missing",
    "55P03": "a lock was not granted in time",
    "57014": "the database cancelled the statement",
    "40001": "the database cancelled the transaction over a conflict; try again",
    "40P01": "the database broke a deadlock with another session; try again",
}


def unreachable(error: psycopg.Error) -> StoreUnavailable:
    said = str(error).lower()
    default = "the URL is malformed" if isinstance(error, psycopg.ProgrammingError) else "the connection failed"
    cause = next((cause for sign, cause in _CONNECTION_CAUSES.items() if sign in said), default)
    return StoreUnavailable(f"cannot reach the database: {cause}")


def is_lost(error: BaseException | None) -> bool:
    state = getattr(error, "sqlstate", None) or ""
    return state.startswith(("08", "57P")) or (not state and isinstance(error, psycopg.OperationalError))


def _translate(error: BaseException | None) -> StoreError:
    state = getattr(error, "sqlstate", None) or ""
    if state in _STATE_CAUSES:
        return StoreError(_STATE_CAUSES[state], sqlstate=state)
    if is_lost(error):
        return StoreUnavailable("the connection to the database was lost; the operation is whole or not begun")
    return StoreError(f"the database failed: {type(error).__name__} {state}".strip(), sqlstate=state)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except exc.DBAPIError as error:
        raise _translate(error.orig) from None
    except psycopg.Error as error:
        raise _translate(error) from None
    except exc.TimeoutError:
        raise StoreUnavailable("every connection to the database is busy") from None

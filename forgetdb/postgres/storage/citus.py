"""A store that is spread over a Citus cluster. Each namespace lies whole on one worker."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, text

from forgetdb.support.errors import StoreError

_UNDISTRIBUTED = """
    SELECT c.oid::regclass::text FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attname = 'namespace'
    WHERE relnamespace = 'forgetdb'::regnamespace AND relkind = 'r'
      AND c.oid NOT IN (SELECT logicalrelid FROM pg_dist_partition WHERE partmethod = 'h')
    ORDER BY EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f'), relname <> 'namespaces', 1"""
_FUNCTIONS = """SELECT create_distributed_function(oid) FROM pg_proc
    WHERE pronamespace = 'forgetdb'::regnamespace AND prorettype <> 'trigger'::regtype ORDER BY oid"""
_WORKERS = "SELECT nodename, nodeport FROM pg_dist_node WHERE noderole = 'primary' AND groupid <> 0 ORDER BY 1, 2"
_SHARDS = """
    SELECT DISTINCT nodename, nodeport, name || '_' || shardid
    FROM unnest(CAST(:tables AS text[])) name, unnest(CAST(:namespaces AS text[])) namespace, pg_dist_shard_placement
    WHERE shardid = get_shard_id_for_distribution_column(CAST('forgetdb.' || name AS regclass), namespace) ORDER BY 3"""


class Worker(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def is_installed(connection: Connection) -> bool:
    return bool(connection.scalar(text("SELECT 1 FROM pg_extension WHERE extname = 'citus'")))


def is_distributed(connection: Connection) -> bool:
    query = """SELECT 1 FROM pg_dist_partition JOIN pg_class c ON c.oid = logicalrelid JOIN pg_namespace n
               ON n.oid = relnamespace WHERE nspname = 'forgetdb' LIMIT 1"""
    return is_installed(connection) and bool(connection.scalar(text(query)))


def pass_on_settings(connection: Connection) -> None:
    """Has Citus pass SET LOCAL on to the workers, since our plans depend on it."""
    connection.execute(text("SET LOCAL citus.propagate_set_commands = 'local'"))


def show_shards(connection: Connection) -> None:
    """Lets a transaction see and rewrite the coordinator's own shards, which Citus hides. Harmless without Citus."""
    connection.execute(text("SET LOCAL citus.show_shards_for_app_name_prefixes = '*'"))
    connection.execute(text("SET LOCAL citus.enable_manual_changes_to_shards = on"))


def one_shard_at_a_time(connection: Connection) -> None:
    """Has Citus change one shard at a time, so that a transaction can also make a function or an extension."""
    if is_installed(connection):
        connection.execute(text("SET LOCAL citus.multi_shard_modify_mode = 'sequential'"))


def refuse_unless_a_cluster(connection: Connection) -> None:
    if not is_installed(connection):
        raise StoreError("this database does not have Citus; have an admin run CREATE EXTENSION citus")
    if not workers(connection):
        raise StoreError("the Citus cluster has no worker; add them with citus_add_node on the coordinator")


def distribute(connection: Connection) -> list[str]:
    """Distributes those of our tables that are not distributed yet, and returns them."""
    connection.execute(text("SET LOCAL statement_timeout = 0"))
    connection.execute(text(_FUNCTIONS))
    tables = list(connection.scalars(text(_UNDISTRIBUTED)))
    for table in tables:
        beside = "none" if table.endswith("namespaces") else "forgetdb.namespaces"
        spread = "SELECT create_distributed_table(:table, 'namespace', colocate_with => :beside)"
        connection.execute(text(spread), {"table": table, "beside": beside})
    # Citus leaves the coordinator's own copy of the rows, where no delete would reach it.
    for table in tables:
        connection.execute(text("SELECT truncate_local_data_after_distributing_table(:table)"), {"table": table})
    return tables


def workers(connection: Connection) -> list[Worker]:
    return [Worker(*row) for row in connection.execute(text(_WORKERS))]


def shards(connection: Connection, tables: Sequence[str], namespaces: Sequence[str]) -> list[tuple[Worker, str]]:
    found = connection.execute(text(_SHARDS), {"tables": list(tables), "namespaces": list(namespaces)})
    return [(Worker(host, port), shard) for host, port, shard in found]


def beyond_reach(connection: Connection, attached: Sequence[int]) -> list[str]:
    """Lists what a scrub cannot reach: old copies of shards, and the application's distributed tables."""
    query = """SELECT 'old copies of moved shards are left; CALL citus_cleanup_orphaned_resources()'
               WHERE EXISTS (SELECT FROM pg_dist_cleanup)
               UNION ALL SELECT format('%s is distributed, and its shards were not rewritten', logicalrelid)
               FROM pg_dist_partition WHERE logicalrelid::oid::bigint = ANY(CAST(:attached AS bigint[]))"""
    return list(connection.scalars(text(query), {"attached": list(attached)})) if is_installed(connection) else []


def run_on(connection: Connection, worker: Worker, command: str) -> str:
    """Runs a query on a worker and returns its one value. It goes through the coordinator, which can reach it."""
    query = """SELECT success, result FROM master_run_on_worker(
                   ARRAY[CAST(:host AS text)], ARRAY[CAST(:port AS int)], ARRAY[CAST(:command AS text)], false)"""
    connection.execute(text("SET LOCAL statement_timeout = 0"))
    success, result = connection.execute(text(query), {**worker._asdict(), "command": command}).one()
    if not success:
        is_locked = "lock timeout" in result or "deadlock" in result
        raise StoreError("it cannot be reached, or a step failed there", sqlstate="55P03" * is_locked)
    return str(result)

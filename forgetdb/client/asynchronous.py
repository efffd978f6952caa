"""`ForgetDB` for asyncio. Each call is the blocking one, run in a thread."""

import asyncio
import copy
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar
from weakref import WeakKeyDictionary

from forgetdb.client import ForgetDB
from forgetdb.data.records import Triplet
from forgetdb.formats.files import FilePath
from forgetdb.support.errors import StoreUnavailable
from forgetdb.support.forks import renew_after_fork

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_QUICK_THREADS = 4
_SLOW_CALLS_PER_NAMESPACE = 2
# Threads are made as they are needed. A call that waits for its namespace's lock must leave one for every other.
_SLOW_THREADS = 1_024


def _threaded(
    method: Callable[Concatenate[ForgetDB, Arguments], Result], *, quick: bool = False
) -> Callable[Concatenate["AsyncForgetDB", Arguments], Coroutine[Any, Any, Result]]:
    @wraps(method)
    async def call(self: "AsyncForgetDB", /, *given: Arguments.args, **named: Arguments.kwargs) -> Result:
        return await self._run(lambda db: method(db, *given, **named), quick=quick)

    return call


class AsyncForgetDB:
    """Takes `ForgetDB`'s arguments, and opens the store on first use. Close it, or use it in `async with`.

    A call that is cancelled after it has begun runs to its end, so a forget is still whole and audited.
    """

    def __init__(self, target: FilePath | None = None, **options: Any) -> None:
        self._open: Callable[[], ForgetDB] = partial(ForgetDB, target, **options)
        self._db: ForgetDB | None = None
        self._owner = self
        self._closed = False
        self._renew()
        renew_after_fork(self)

    def _renew(self) -> None:
        """Threads do not survive a fork."""
        self._opening = threading.Lock()
        # Two pools, so that lookups never queue behind calls that wait for the write lock.
        self._quick, self._slow = ThreadPoolExecutor(_QUICK_THREADS), ThreadPoolExecutor(_SLOW_THREADS)
        self._shares: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()

    def _opened(self) -> ForgetDB:
        with self._opening:
            self._db = self._db or self._open()
            return self._db

    async def _run(self, work: Callable[[ForgetDB], Result], *, quick: bool = False) -> Result:
        loop = asyncio.get_running_loop()
        share = self._shares.setdefault(loop, asyncio.Semaphore(_SLOW_CALLS_PER_NAMESPACE))
        async with nullcontext() if quick else share:
            owner = self._owner
            if owner._closed:
                raise StoreUnavailable("the store is closed")
            return await loop.run_in_executor(owner._quick if quick else owner._slow, lambda: work(self._opened()))

    async def close(self) -> None:
        """Waits for the calls that have begun."""

        def finish() -> None:
            self._quick.shutdown()
            self._slow.shutdown()
            if self._db:
                self._db.close()

        if self._owner is self:
            self._closed = True
            await asyncio.to_thread(finish)

    async def __aenter__(self) -> Self:
        await self.ping()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def in_namespace(self, namespace: str) -> Self:
        """A client for another namespace that shares this one's connections and threads, and ends with it."""
        other = copy.copy(self)
        other._db = None
        other._renew()
        renew_after_fork(other)
        other._open = lambda: self._opened().in_namespace(namespace)
        return other

    async def triplets(self) -> AsyncIterator[Triplet]:
        last_id = 0
        while rows := await self.rows(last_id):
            for row in rows:
                yield row.triplet
            last_id = rows[-1].id

    ping = _threaded(ForgetDB.ping, quick=True)
    add = _threaded(ForgetDB.add)
    add_many = _threaded(ForgetDB.add_many)
    load = _threaded(ForgetDB.load)
    add_text = _threaded(ForgetDB.add_text)
    add_texts = _threaded(ForgetDB.add_texts)
    remove_text = _threaded(ForgetDB.remove_text)
    passages = _threaded(ForgetDB.passages, quick=True)
    search_text = _threaded(ForgetDB.search_text, quick=True)
    screen = _threaded(ForgetDB.screen, quick=True)
    replace = _threaded(ForgetDB.replace)
    register = _threaded(ForgetDB.register)
    unregister = _threaded(ForgetDB.unregister)
    entities = _threaded(ForgetDB.entities, quick=True)
    embed = _threaded(ForgetDB.embed)
    alias = _threaded(ForgetDB.alias)
    alias_relation = _threaded(ForgetDB.alias_relation)
    load_aliases = _threaded(ForgetDB.load_aliases)
    unalias = _threaded(ForgetDB.unalias)
    aliases = _threaded(ForgetDB.aliases, quick=True)
    suggest_aliases = _threaded(ForgetDB.suggest_aliases)
    add_rule = _threaded(ForgetDB.add_rule)
    remove_rule = _threaded(ForgetDB.remove_rule)
    rules = _threaded(ForgetDB.rules, quick=True)
    lookup = _threaded(ForgetDB.lookup, quick=True)
    lookup_many = _threaded(ForgetDB.lookup_many, quick=True)
    search = _threaded(ForgetDB.search, quick=True)
    rows = _threaded(ForgetDB.rows, quick=True)
    export = _threaded(ForgetDB.export)
    status = _threaded(ForgetDB.status)
    backlog = _threaded(ForgetDB.backlog)
    namespaces = _threaded(ForgetDB.namespaces, quick=True)
    propose_map = _threaded(ForgetDB.propose_map)
    apply_map = _threaded(ForgetDB.apply_map)
    check_map = _threaded(ForgetDB.check_map)
    discover = _threaded(ForgetDB.discover)
    attach = _threaded(ForgetDB.attach)
    detach = _threaded(ForgetDB.detach)
    attachments = _threaded(ForgetDB.attachments, quick=True)
    plan = _threaded(ForgetDB.plan)
    forget = _threaded(ForgetDB.forget)
    forget_many = _threaded(ForgetDB.forget_many)
    forget_everywhere = _threaded(ForgetDB.forget_everywhere)
    hold = _threaded(ForgetDB.hold)
    holds = _threaded(ForgetDB.holds)
    release = _threaded(ForgetDB.release)
    requests = _threaded(ForgetDB.requests)
    to_do = _threaded(ForgetDB.to_do)
    request = _threaded(ForgetDB.request)
    withdraw = _threaded(ForgetDB.withdraw)
    public_key = _threaded(ForgetDB.public_key, quick=True)
    certificate = _threaded(ForgetDB.certificate)
    reviews = _threaded(ForgetDB.reviews)
    review = _threaded(ForgetDB.review)
    allow = _threaded(ForgetDB.allow)
    drop_namespace = _threaded(ForgetDB.drop_namespace)
    verify = _threaded(ForgetDB.verify)
    audit = _threaded(ForgetDB.audit)
    erasures = _threaded(ForgetDB.erasures, quick=True)
    receipts = _threaded(ForgetDB.receipts)
    scrub = _threaded(ForgetDB.scrub)
    distribute = _threaded(ForgetDB.distribute)
    export_ledger = _threaded(ForgetDB.export_ledger)
    apply_ledger = _threaded(ForgetDB.apply_ledger)
    backup = _threaded(ForgetDB.backup)

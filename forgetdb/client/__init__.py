"""The public face. It checks arguments and hands over to `operations`."""

from forgetdb.client.forget_calls import ForgetCalls
from forgetdb.client.map_calls import MapCalls
from forgetdb.client.request_calls import RequestCalls
from forgetdb.client.rule_calls import RuleCalls
from forgetdb.client.table_calls import TableCalls
from forgetdb.client.text_calls import TextCalls
from forgetdb.client.triplet_calls import TripletCalls


class ForgetDB(TripletCalls, TextCalls, TableCalls, MapCalls, ForgetCalls, RequestCalls, RuleCalls):
    """One namespace of a store. Safe to share between threads; close it, or use it in a `with` block.

    `target` is a folder, for an embedded Postgres, or a postgresql:// URL. It defaults to FORGETDB_URL, and then
    to a folder in the user's data directory. With `create=False`, a folder that holds no store is an error.
    `model` answers the audit's probes. `embedder` defaults to the one that the store was made with.
    """

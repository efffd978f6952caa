"""What to delete, keep or review. Pure: the store is seen only through the read-only `View`."""

from forgetdb.closure.planning import plan
from forgetdb.closure.plans import CLOSURES, Closure, Item, Plan, Request
from forgetdb.closure.targets import Target, resolve

__all__ = ["CLOSURES", "Closure", "Item", "Plan", "Request", "Target", "plan", "resolve"]

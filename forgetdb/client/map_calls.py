"""The calls that make and apply a data map."""

from forgetdb.client.opened import Opened
from forgetdb.datamap.drift import MapCheck
from forgetdb.datamap.file import LONGEST_MAP, parse
from forgetdb.datamap.tables import AppliedMap, DataMap
from forgetdb.formats.files import FilePath, as_path, reading, writing
from forgetdb.ledger.origins import checked_user
from forgetdb.operations.tables import mapping


class MapCalls(Opened):
    def propose_map(self, update: DataMap | FilePath | None = None) -> DataMap:
        """A map of the whole database, from its catalog and a sample of values. `str` of it is the file.

        With `update`, that map with its edits and comments, brought up to the present schema. Nothing is changed.
        """
        return mapping.propose(self._session, None if update is None else _as_map(update))

    def apply_map(self, data_map: DataMap | FilePath, *, index: bool = False, by: str | None = None) -> AppliedMap:
        """Have forgets follow a map, in the place of any earlier one. Only `index` changes the application's tables."""
        return mapping.apply(self._session, _as_map(data_map), checked_user(by), index=index)

    def check_map(self, data_map: DataMap | FilePath | None = None) -> MapCheck:
        """How the schema differs from a map, by default from the applied one."""
        return mapping.check(self._session, None if data_map is None else _as_map(data_map))


def parse_map(text: str) -> DataMap:
    """A map from the text of its file."""
    return parse(text)


def save_map(data_map: DataMap, path: FilePath) -> None:
    """Write a map's file, with its comments."""
    with writing(as_path(path)) as file:
        file.write(data_map.text)


def _as_map(given: DataMap | FilePath) -> DataMap:
    if isinstance(given, DataMap):
        return given
    with reading(as_path(given)) as file:
        return parse(file.read(LONGEST_MAP + 1))

"""Which tables are of people, and which of their fields say who a row is."""

import re
from collections.abc import Container
from dataclasses import dataclass, field

from forgetdb.frozen.format1 import tokenise
from forgetdb.postgres.attached.schema import Schema
from forgetdb.proposing import words
from forgetdb.proposing.samples import Field, Sample
from forgetdb.text.given_names import is_given_name
from forgetdb.text.name_variants import is_a_persons_name, looks_personal
from forgetdb.text.wordings import name_part, names_its_subject

_FIRM = re.compile(r"\b(ab|ag|bv|co|corp|gmbh|group|inc|limited|llc|ltd|oy|plc|s\.?a|sarl|srl)\b\.?$", re.IGNORECASE)
_STREET = re.compile(r"\d+\w?,? [^\W\d][^\d]{4,40}|[^\W\d][^\d]{4,40},? \d{1,3}\w?(?:,.{1,12})?")
_PLACES = frozenset({"city", "country", "county", "region", "state", "town"})
_GIVEN, _FAMILY = (
    frozenset({"first", "firstname", "given", "forename"}),
    frozenset({"last", "lastname", "family", "surname"}),
)


@dataclass
class Identity:
    """The fields of a table that could say who someone is."""

    name: list[Field] = field(default_factory=list)
    other_names: list[Field] = field(default_factory=list)
    emails: list[Field] = field(default_factory=list)
    others: list[Field] = field(default_factory=list)
    """Telephone numbers, user names and the numbers of documents."""
    is_contact: bool = False
    """The row is a firm's, and these are its contact person's."""
    is_further: bool = False
    """The row is one more address or number of somebody who has a row elsewhere."""

    @property
    def fields(self) -> list[Field]:
        return [*self.name, *self.other_names, *self.emails, *self.others]


def _role(each: Field, sample: Sample) -> set[str]:
    """The words that say whose it is, if not the row's own: billing_name, emergency_phone."""
    return set(each.words) - words.OWN - _GIVEN - _FAMILY - set(sample.words) if len(each.words) > 1 else set()


def _is_word(value: str) -> bool:
    return len(value.split()) <= 3 and not value.islower() and not any(map(str.isdigit, value)) and "@" not in value


def _is_given(each: Field) -> bool:
    if name_part(each.path[-1]) == "given" or (each.says(_GIVEN) and "name" in "".join(each.words)):
        return True
    is_known = each.share(lambda value: _is_word(value) and all(is_given_name(t.folded) for t in tokenise(value)))
    return len(set(each.values.values())) > 2 and is_known >= 0.7 and not each.says(_PLACES | _FAMILY | {"middle"})


def _is_family(each: Field) -> bool:
    return name_part(each.path[-1]) == "family" or (each.says(_FAMILY) and "name" in "".join(each.words))


def _is_whole_name(each: Field, sample: Sample) -> bool:
    if each.share(_FIRM.search) >= 0.3 or each.says(words.FIRMS | _PLACES | words.STREETS):
        return False
    is_so_called = names_its_subject(each.path[-1]) or each.words[-1:] == ["name"]
    if is_so_called and (
        each.says(words.CONTACTS | words.PEOPLE | {"full"}) or (sample.is_a(words.PEOPLE) and not _role(each, sample))
    ):
        return not _is_handle(each)
    return each.share(looks_personal) >= 0.7 and each.share(is_a_persons_name) >= 0.5


def _is_handle(each: Field) -> bool:
    return "".join(each.words) in words.HANDLES or bool(
        words.HANDLES.intersection(each.words[-1:]) and not each.says({"last"})
    )


def names_in(sample: Sample) -> list[list[Field]]:
    """Each name that a row holds, as the fields that make it up."""
    texts = [each for each in sample.fields if each.is_text and not each.is_email and not each.column.is_generated]
    found = []
    for given in (each for each in texts if _is_given(each) and not _is_family(each)):
        place, role = texts.index(given), _role(given, sample)
        family = [each for each in texts if _is_family(each) and _role(each, sample) == role]
        # In any language, the surname stands beside the given name.
        beside = (*texts[place + 1 : place + 2], *texts[max(place - 1, 0) : place])
        family += [
            each for each in beside if each.share(_is_word) >= 0.9 and each.variety > 0.3 and not each.says(_PLACES)
        ]
        middle = [each for each in texts if "middle" in "".join(each.words) and _role(each, sample) <= role]
        found.append(list(dict.fromkeys((given, *middle[:1], *family[:1]))))
    taken = {each for name in found for each in name}
    found += [[each] for each in texts if each not in taken and _is_whole_name(each, sample)]
    return sorted(found, key=lambda name: (not name[0].is_column, len(name) == 1 and _is_given(name[0])))


def is_an_address(sample: Sample) -> bool:
    """Whether a row is a postal address, and nothing more."""
    is_electronic = sample.says(words.MAILBOXES | {"emailaddress", "ip", "mac", "wallet"})
    return sample.is_a({"address", "addr"}) and not is_electronic and not all(each.is_email for each in _texts(sample))


def _texts(sample: Sample) -> list[Field]:
    return [each for each in sample.columns.values() if each.is_text]


def has_a_street(sample: Sample) -> bool:
    """Whether the values are streets. In any language, one is a few words with a number at one end."""
    return any(each.share(_STREET.fullmatch) >= 0.7 for each in _texts(sample))


def identity_of(sample: Sample, schema: Schema) -> Identity | None:
    """Finds the columns that say who a row is, or None. Its links may yet show that it is only somebody's."""
    names, emails = names_in(sample), [each for each in sample.fields if each.is_email]
    if further := _further_identifiers(sample):
        return further
    if is_an_address(sample):
        return None
    if _is_a_firm(sample, names):
        return _contact(sample, names, emails)
    own_names = [name for name in names if not _role(name[0], sample) - words.PEOPLE]
    # In another language, nothing shows that "nombre_completo" is the row's own, but nothing shows that it is not.
    own_names = own_names or [name for name in names[:1] if not _role(name[0], sample) & words.ROLES]
    own = [
        each
        for each in sample.fields
        if not _role(each, sample) - {"user", "login", "contact"}
        or (not each.says(words.KIN | words.SERVING | {"guardian", "spouse"}) and sample.is_a(words.PEOPLE))
    ]
    found = Identity(
        own_names[0] if own_names else [],
        [name[0] for name in own_names[1:] if len(name) == 1],
        [each for each in emails if each in own],
        [each for each in own if not each.is_email and (_is_identifier(each) or _is_made_of(each, names))],
    )
    is_referred_to = any(key.target == sample.label for key in schema.foreign_keys)
    has_mailbox = any(each.variety >= 0.9 and each.is_column for each in found.emails)
    has_login = any(each.says(words.SECRETS) for each in sample.columns.values()) and bool(found.fields)
    is_person = (
        (sample.is_a(words.PEOPLE) and bool(found.fields))
        or (bool(found.name) and (has_mailbox or has_login))
        or (len(found.name) > 1 and found.name[0].is_column and (is_referred_to or bool(found.others)))
        or (bool(found.name) and is_referred_to and _extends_another(sample, schema))
        or (is_referred_to and (has_login or any(schema.is_unique(sample.label, e.name) for e in found.emails)))
    )
    return found if is_person else None


def extensions(schema: Schema, people: Container[str]) -> set[str]:
    """The tables, such as members, that have one row for a person, and by which other tables refer to that person."""
    referred_to = {key.target for key in schema.foreign_keys if key.target != key.table}
    return {
        key.table
        for key in schema.foreign_keys
        if key.target in people and key.table not in people and key.table in referred_to and len(key.columns) == 1
        if schema.is_unique(key.table, key.columns[0])
        and not schema.relations[key.table].columns[key.columns[0]].is_nullable
    }


def _extends_another(sample: Sample, schema: Schema) -> bool:
    """Whether it has the same key as another table of people, as a profile has an account's."""
    return any(key.table == sample.label and key.columns == sample.relation.key for key in schema.foreign_keys)


def _further_identifiers(sample: Sample) -> Identity | None:
    """Finds tables such as user_emails. A table of sent mail has prose, and the same address many times."""
    said, columns = set(sample.words), sample.columns.values()
    is_so_called = said & (words.MAILBOXES | words.PHONES) or sample.is_a({"emailaddress"})
    if not is_so_called or not said <= words.PEOPLE | words.OWN | {"account", "emailaddress"}:
        return None
    emails, phones = [each for each in columns if each.is_email], [each for each in columns if each.is_phone]
    is_a_list = len(own := emails + phones) == 1 and own[0].variety >= 0.9 and not any(c.is_prose for c in columns)
    return Identity(emails=emails, others=phones, is_further=True) if is_a_list else None


def _is_identifier(each: Field) -> bool:
    is_code = each.says(words.DOCUMENTS) and not each.says(words.STATES | _PLACES) and each.variety >= 0.9
    return not each.column.is_foreign and (each.is_phone or (each.is_text and (_is_handle(each) or is_code)))


def _is_made_of(each: Field, names: list[list[Field]]) -> bool:
    """Whether a column holds user names, whatever it is called: one word, with a part of the row's name in it."""

    def has_a_part(row: int, value: str) -> bool:
        parts = (t.folded for name in names[:1] for part in name for t in tokenise(part.values.get(row, "")))
        is_a_word = re.fullmatch(r"[a-z][a-z\d._-]{3,30}|[A-Z][A-Z\d._-]{3,30}", value)
        return bool(is_a_word) and any(3 < len(p) < len(value) and p in value.lower() for p in parts)

    is_unique = each.is_text and each.variety == 1 and not each.column.is_foreign
    return is_unique and 2 * sum(has_a_part(*pair) for pair in each.values.items()) > len(each.values)


def _is_a_firm(sample: Sample, names: list[list[Field]]) -> bool:
    """Whether the rows are firms. A person's row may say where they work, but a firm's is named for the firm."""
    personal = {each for name in names for each in name}
    titles = [each for each in sample.columns.values() if each.is_text and each not in personal]
    is_required = any(
        each.says(words.FIRMS) and set(each.words) <= words.FIRMS | {"name"} and not each.column.is_nullable
        for each in titles
    )
    has_contact = any(name[0].says(words.CONTACTS) for name in names)
    is_named = any(each.words == ["name"] and (has_contact or each.share(_FIRM.search) >= 0.3) for each in titles)
    return sample.is_a(words.SHARED) or is_named or (is_required and (has_contact or not names))


def _contact(sample: Sample, names: list[list[Field]], emails: list[Field]) -> Identity | None:
    """Finds a firm's contact person. The firm's own name, switchboard and mailbox are nobody's."""
    name = next((each for each in names if len(each) > 1 or each[0].words != ["name"]), [])
    if not name:
        return None
    theirs = [each for each in sample.fields if each.says(words.CONTACTS)]
    mailboxes = [each for each in emails if each in theirs] or [each for each in emails if not _role(each, sample)]
    phones = [each for each in sample.fields if each.is_phone and (each in theirs or each.says({"mobile", "cell"}))]
    return Identity(name, [], mailboxes, phones, is_contact=True)

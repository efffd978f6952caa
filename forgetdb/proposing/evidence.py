"""What keys, values and names say about the links between tables. `ownership` decides by it."""

from collections import defaultdict
from collections.abc import Mapping
from enum import IntEnum

from forgetdb.postgres.attached.schema import Schema
from forgetdb.proposing import words
from forgetdb.proposing.people import Identity
from forgetdb.proposing.references import Reference
from forgetdb.proposing.samples import Sample
from forgetdb.proposing.staff import Staff
from forgetdb.text.wordings import words_of

_FEW, _PREFIX, _LONGEST_CHAIN = 0.2, 3, 4


class Claim(IntEnum):
    """How strongly a link to a person says that the row is theirs. The strongest comes first."""

    SUBJECT = 0
    AUTHOR = 1
    RECIPIENT = 2
    CREATOR = 3
    UNKNOWN = 4
    NONE = 5


class Evidence:
    def __init__(
        self,
        schema: Schema,
        samples: Mapping[str, Sample],
        people: Mapping[str, Identity],
        references: Mapping[str, list[Reference]],
    ) -> None:
        self._schema, self._samples, self._references = schema, samples, references
        self._incoming: dict[str, list[Reference]] = defaultdict(list)
        for reference in (reference for each in references.values() for reference in each):
            self._incoming[reference.target].append(reference)
        self.people = dict(people)
        self._staff = Staff(samples, people, self._incoming)
        self.people = {label: each for label, each in people.items() if not self._is_only_somebodys(samples[label])}
        self.personal = {label for label, each in self.people.items() if not each.is_contact}
        """The tables whose rows are a person, or can be one's."""

    def _to_people(self, sample: Sample) -> list[Reference]:
        return [each for each in self._references[sample.label] if each.target in self.people]

    def _is_only_somebodys(self, sample: Sample) -> bool:
        """Whether the rows only belong to people. An order or a saved card has a name and an e-mail address too."""
        identity = self.people[sample.label]
        if sample.is_a(words.PEOPLE) or identity.is_contact or identity.is_further:
            return False
        owners = (each for each in self._to_people(sample) if each.target != sample.label and not self._is_staff(each))
        if any(self._claim(each) <= Claim.AUTHOR and not self.is_one_to_one(each) for each in owners):
            return True
        if any(map(self.is_one_to_one, self._to_people(sample))) and self._incoming[sample.label]:
            return False
        is_a_deed = sample.is_a(words.WRITINGS | words.BOOKS) or sample.says(words.KIN)
        return is_a_deed and any(
            not each.is_contact and self._samples[t].is_a(words.PEOPLE) for t, each in self.people.items()
        )

    def is_one_to_one(self, reference: Reference) -> bool:
        return len(reference.fields) == 1 and self._schema.is_unique(reference.source.label, reference.fields[0].name)

    def _is_staff(self, reference: Reference) -> bool:
        return reference.target in self.people and self._staff.are_meant_by(reference)

    def _claim(self, reference: Reference) -> Claim:
        said, table = reference.words - words.MAILBOXES - {"address"}, reference.source
        target = set(self._samples[reference.target].words) if reference.target else {"guest", "contact"}
        if said <= target | set(table.words) and not (said & words.SERVING) - target:
            return Claim.SUBJECT
        if said & words.RECEIVING and table.says(words.DELIVERIES):
            return Claim.SUBJECT
        # The reviewer owns a review, and only serves a claim.
        if any(word.startswith(table.words[-1]) for word in said if table.words and len(table.words[-1]) > 3):
            return Claim.AUTHOR
        claims = {
            Claim.NONE: (words.SERVING - target) | ({"for", "target"} & said and said),
            Claim.CREATOR: words.CREATING,
            Claim.RECIPIENT: words.RECEIVING,
            Claim.AUTHOR: words.OWNING | {"billing", "guest"},
        }
        key = words_of(self._samples[reference.target].relation.key[0]) if reference.target else []
        is_called_as_the_key = not said.isdisjoint(key) and all(word in key or len(word) <= _PREFIX for word in said)
        otherwise = Claim.SUBJECT if is_called_as_the_key else Claim.UNKNOWN
        return next((claim for claim, vocabulary in claims.items() if said & vocabulary), otherwise)

    def _is_shared(self, sample: Sample) -> bool:
        """Whether others have a part in each row, as in a team or a product."""
        referring = [each.source for each in self._incoming[sample.label] if each.source is not sample]
        has_members = any(each.is_a(words.MEMBERSHIPS) or each.words == [*sample.words, "user"] for each in referring)
        residents = (each for each in self._incoming[sample.label] if each.source.label in self.people)
        houses_people = any(each.fields[0].variety < 1 for each in residents)
        # auth_user_groups joins a user to a group, and is no group.
        is_a_joint = len(self._references[sample.label]) > 1 and not any(
            each.is_text for each in sample.columns.values()
        )
        is_so_called = sample.is_a(words.SHARED) and not is_a_joint and words.PEOPLE.isdisjoint(sample.words[-2:-1])
        is_an_extension = any(map(self.is_one_to_one, self._to_people(sample))) and not is_so_called
        return not is_an_extension and (is_so_called or has_members or houses_people or self._is_attended(sample))

    def _is_attended(self, sample: Sample) -> bool:
        """Whether other people book or join it, as they do an event. Whoever it names then only runs it."""
        if sample.is_a(words.WRITINGS | words.BOOKS) or any(
            self._claim(each) <= Claim.AUTHOR for each in self._to_people(sample)
        ):
            return False
        joining = (
            each.source for each in self._incoming[sample.label] if each.is_required and each.source is not sample
        )
        own_links = (link for table in joining if not table.is_a(words.WRITINGS) for link in self._to_people(table))
        is_under_another = any(
            each.is_required and each.target not in self.people for each in self._references[sample.label]
        )
        return not is_under_another and any(
            self._claim(link) is Claim.SUBJECT and not self._is_staff(link) for link in own_links
        )

    def _leads_to_an_affair(self, reference: Reference, apart_from: str = "") -> bool:
        """Whether the row hangs under one that is somebody's own, as a prescription does under a visit."""
        parent = self._samples.get(reference.target)
        return bool(
            parent
            and reference.is_usual
            and not parent.is_a(words.PUBLIC)
            and self._may_be_owned(parent.label, apart_from)
        )

    def _is_kept_for_another(self, writer: Reference, parent: Reference) -> bool:
        """Whether those who can log in keep its rows about those who cannot, such as patients."""
        if not (parent.is_required and self._can_log_in(writer.target) and self._leads_to_an_affair(parent)):
            return False
        owners = [each for each in self._to_people(self._samples[parent.target]) if self._claim(each) is Claim.SUBJECT]
        return any(not self._can_log_in(each.target) and not self._is_staff(each) for each in owners)

    def _can_log_in(self, label: str) -> bool:
        sample = self._samples[label]
        accounts = (self._samples[each.target] for each in self._to_people(sample) if self.is_one_to_one(each))
        return any(column.says(words.SECRETS) for table in (sample, *accounts) for column in table.columns.values())

    def _leads_to_a_client(self, reference: Reference) -> bool:
        """Whether a link leads to a row of any table, as in a history, or to a firm that staff only look after."""
        if not (firm := self._samples.get(reference.target)):
            return bool(reference.suffix) and not reference.source.is_a(words.PUBLIC)
        staff = [label for label in self.people if label in self._staff]
        workplaces = {each.target for label in staff for each in self._references[label]}
        return bool(staff) and firm.is_a(words.FIRMS | {"account"}) and firm.label not in {*workplaces, *self.personal}

    def _may_be_owned(self, label: str, apart_from: str, steps: int = _LONGEST_CHAIN) -> bool:
        if label not in self._samples or label in self.people or self._is_shared(self._samples[label]):
            return False
        references = (each for each in self._references[label] if each.target in self.people or each.fields[0].is_email)
        owners = (each for each in references if self._claim(each) <= Claim.AUTHOR and not self._is_staff(each))
        if any(not apart_from or each.target != apart_from for each in owners):
            return True
        parents = (each.target for each in self._references[label] if each.is_required and each.target != label)
        return steps > 1 and any(self._may_be_owned(parent, apart_from, steps - 1) for parent in parents)

    def _are_few(self, reference: Reference) -> bool:
        distinct = len(set(reference.fields[0].values.values()))
        return 0 < distinct <= _FEW * min(len(reference.rows), self._samples[reference.target].size)

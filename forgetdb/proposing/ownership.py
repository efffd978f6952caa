"""Tells who owns a row from who only serves it or is pointed to. In doubt, it chooses what loses nobody's data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from forgetdb.postgres.attached.schema import Schema
from forgetdb.proposing import words
from forgetdb.proposing.evidence import Claim, Evidence
from forgetdb.proposing.people import Identity, has_a_street, is_an_address, names_in
from forgetdb.proposing.references import Reference
from forgetdb.proposing.samples import Sample
from forgetdb.structure.keys import role_of


@dataclass
class Links:
    owner: list[Reference] = field(default_factory=list)
    maybe_owner: list[Reference] = field(default_factory=list)
    points_to: list[Reference] = field(default_factory=list)
    owns: list[Reference] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


class Ownership(Evidence):
    def __init__(
        self,
        schema: Schema,
        samples: Mapping[str, Sample],
        people: Mapping[str, Identity],
        references: Mapping[str, list[Reference]],
    ) -> None:
        super().__init__(schema, samples, people, references)
        self.parts: set[str] = set()
        self.links = {label: Links() for label in samples}
        for sample in samples.values():
            (self._of_person if sample.label in self.people else self._of_record)(sample)
        self._follow_chains()
        self._find_parts()
        self._follow_chains()
        self._doubt_loose_ends()
        for label, links in self.links.items():
            # An address inside JSON may be an old one, or anybody's, so it is asked last.
            links.owner.sort(key=lambda each: each.fields[0].is_email and not each.fields[0].is_column)
            listed = {each.written for each in (*links.owner, *links.maybe_owner, *links.owns)}
            rest = (each for each in references[label] if each.written not in listed and not each.is_unsure)
            links.points_to = [
                each for each in rest if each.target in self.personal or (each.suffix and not each.target)
            ]

    def _of_person(self, sample: Sample) -> None:
        links = self.links[sample.label]
        identity = self.people[sample.label]
        # With no name and no mailbox, a row only adds to someone's, as an earlier version of their profile does.
        is_further = identity.is_further or not (identity.name or identity.emails)
        for each in sorted(self._to_people(sample), key=self._claim):
            is_other = each.target != sample.label and each.target in self.personal and sample.label in self.personal
            is_part = (
                self.is_one_to_one(each) or sample.says(words.KIN) or not each.words or (is_further and not links.owner)
            )
            is_part |= each.cascades and each.is_required and each.fields[0].variety == 1 and not self._is_staff(each)
            if is_other and is_part and self._claim(each) <= Claim.AUTHOR:
                links.owner.append(each)
        if not links.owner and any(each.target != sample.label for each in self._to_people(sample)):
            links.comments.append("These are people in their own right, so they stay when one they point to is erased.")

    def _of_record(self, sample: Sample) -> None:
        links, references = self.links[sample.label], self._references[sample.label]
        keys = sorted(
            (each for each in references if each.target in self.personal & self.people.keys()),
            key=lambda each: (self._claim(each), not each.is_required, -self._samples[each.target].size),
        )
        if self._is_shared(sample):
            links.comments += ["Others have a part in these rows, so whoever made one does not own it."] * bool(keys)
            return
        has_client = any(
            not self._is_staff(each) and self._claim(each) < Claim.CREATOR for each in self._to_people(sample)
        )
        # A sender that is the same in every row is the application.
        mailboxes = [each for each in references if each.fields[0].is_email and not each.target]
        mailboxes = [each for each in mailboxes if len(set(each.fields[0].values.values())) != 1 or len(mailboxes) == 1]
        mailboxes = sorted((each for each in mailboxes if self._claim(each) < Claim.NONE), key=self._claim)
        usual = (each for each in mailboxes if each.fields[0].is_column and each.is_usual)
        has_client |= any(self._claim(each) < Claim.CREATOR for each in usual)
        for each in keys:
            # Two links that are never set together are two kinds of owner.
            is_alternative = (
                bool(each.rows)
                and all(each.rows.isdisjoint(other.rows) for other in keys if other.fields != each.fields)
                and len(keys) > 1
            )
            is_rival = any(other.fields != each.fields for other in links.owner + links.maybe_owner)
            if is_alternative or not (
                is_rival or (has_client and (self._is_staff(each) or self._claim(each) >= Claim.CREATOR))
            ):
                self._weigh(each, links, is_alternative=is_alternative)
        if any(map(self._leads_to_an_affair, references)) or any(each.is_required for each in keys):
            mailboxes = [each for each in mailboxes if self._claim(each) is not Claim.CREATOR]
        if not any(each.is_required for each in links.owner):
            links.owner += [each for each in mailboxes[:1] if each.fields[0].is_column or not links.owner]
        if not (links.owner or keys or self._incoming[sample.label] or any(map(self._leads_to_an_affair, references))):
            links.owner += [each for each in references if each.fields[0].is_phone and each.is_required][:1]
        if links.owner or links.maybe_owner:
            self.personal.add(sample.label)

    def _weigh(self, reference: Reference, links: Links, *, is_alternative: bool) -> None:
        claim, sample, name = self._claim(reference), reference.source, reference.fields[0].name
        is_writing = sample.is_a(words.WRITINGS)
        others = [each for each in self._references[sample.label] if each.fields != reference.fields]
        is_under_another = any(map(self._leads_to_an_affair, others))
        # A log with the address of someone's computer is about them, whatever it says that they did.
        if claim is not Claim.SUBJECT and not any(each.says({"ip"}) for each in sample.columns.values()):
            is_under_another |= any(map(self._leads_to_a_client, others))
        is_for_a_client = is_under_another or sample.is_a(words.BOOKS)
        is_for_a_client |= sample.is_a(words.PUBLIC) and claim is not Claim.SUBJECT
        is_keeping_records = any(self._is_kept_for_another(reference, each) for each in others)
        if claim is Claim.NONE:
            return
        if ((is_for_a_client and self._is_staff(reference)) or is_keeping_records) and not is_alternative:
            links.comments.append(f"Whoever is {name} is taken to be staff, and the row not to be theirs.")
            return
        # Whoever notes something under a customer's claim is no customer, if customers have a table of their own.
        is_an_outsider = any(self._leads_to_an_affair(each, apart_from=reference.target) for each in others)
        if (
            claim is Claim.CREATOR
            and (is_an_outsider or not is_writing)
            and (is_under_another or self._incoming[sample.label])
        ):
            links.comments.append(f"Whoever is {name} is taken to have worked on the row, and not to own it.")
        elif claim is Claim.UNKNOWN and self._are_few(reference):
            links.comments.append(f"Few people are ever {name}, so they are taken to serve these rows.")
        elif reference.is_unsure:
            links.maybe_owner.append(reference)
            links.comments.append(
                f"{name} fits several tables. Keep the right one, as `owner`; until then, it is reviewed."
            )
        elif claim is Claim.UNKNOWN and not (reference.cascades or reference.is_required or is_alternative):
            links.maybe_owner.append(reference)
            links.comments.append(f"Nothing shows whether {name} owns the row. Move it to `owner` or `points_to`.")
        else:
            links.owner.append(reference)

    def _follow_chains(self) -> None:
        """Gives a row that belongs to somebody's row to that person, unless it says that it is another's."""
        while True:
            chains = {
                label: self._chain_of(sample) for label, sample in self._samples.items() if label not in self.people
            }
            if not (new := {label for label, chain in chains.items() if chain} - self.personal):
                break
            self.personal |= new
        for label, chain in chains.items():
            links = self.links[label]
            # Of a mechanic who may be set and a car that must be, the car's owner has the stronger claim.
            above = {each.target for link in chain if link.target for each in self.links[link.target].owner}
            if any(link.is_required for link in chain) and above:
                links.maybe_owner = [each for each in links.maybe_owner if each.target in above or each.is_unsure]
            doubt_or_owner = links.maybe_owner or links.owner
            doubt_or_owner += [each for each in chain if each not in (*links.owner, *links.maybe_owner)]

    def _chain_of(self, sample: Sample) -> list[Reference]:
        links, references = self.links[sample.label], self._references[sample.label]
        direct = [each for each in links.owner if each.target in self.people or each.fields[0].is_email]
        if any(each.is_required and not each.fields[0].is_email for each in direct) or self._is_shared(sample):
            return []
        has_author = bool(direct or names_in(sample) or self._to_people(sample))

        def leads_to_owner(reference: Reference) -> bool:
            if not reference.target:
                return bool(reference.suffix) and not (has_author and sample.is_a(words.PUBLIC))
            parent = self._samples[reference.target]
            if (
                parent is sample
                or parent.label in self.people
                or parent.label not in self.personal
                or reference.is_unsure
            ):
                return False
            is_part_of_it = any(each.target == parent.label for each in links.owns)
            # A depot has an address too, and is not the customer's who lives there.
            is_beside_it = parent.label in self.parts and not (reference.cascades or _is_named_for(sample, parent))
            if is_part_of_it or is_beside_it or (has_author and parent.is_a(words.PUBLIC)):
                return False
            return reference.is_usual or reference.cascades or _is_named_for(sample, parent)

        def weakness(reference: Reference) -> tuple[bool, ...]:
            parent = self._samples.get(reference.target)
            signs = (
                (_is_named_for(sample, parent), parent.is_a(words.BOOKS), reference.words <= set(parent.words))
                if parent
                else (False,) * 3
            )
            return tuple(not sign for sign in (*signs, reference.is_required))

        chain = sorted(filter(leads_to_owner, references), key=weakness)
        last = next((number for number, each in enumerate(chain) if each.is_required), len(chain))
        return chain[: last + 1]

    def _doubt_loose_ends(self) -> None:
        """Doubts a row of nobody's that is only sometimes tied to somebody's, as a fine is to a trip."""
        for label in sorted(self._samples.keys() - self.personal - self.people.keys()):
            sample, references = self._samples[label], self._references[label]
            ties = [each for each in references if each.target in self.personal - self.people.keys() - self.parts]
            ties = [each for each in ties if not self._samples[each.target].is_a(words.PUBLIC)]
            if ties and not (self._is_shared(sample) or self._to_people(sample) or self._incoming[label]):
                self.links[label].maybe_owner += ties
                self.links[label].comments.append(
                    "Only some rows are tied to somebody's. Move the link to `owner` or `points_to`."
                )
                self.personal.add(label)

    def _find_parts(self) -> None:
        """Finds the rows, such as an address, that are parts of the row that points to them."""
        for label in sorted(self.personal):
            for reference in self._references[label]:
                if (part := self._samples.get(reference.target)) and self._is_part(reference, part):
                    self.links[label].owns.append(reference)
        self.personal |= {each.target for links in self.links.values() for each in links.owns}
        self.parts = {each.target for links in self.links.values() for each in links.owns}

    def _is_part(self, reference: Reference, part: Sample) -> bool:
        if part.label in self.personal or part.label in self.people or part.is_a(words.SHARED):
            return False
        is_only_of_people = len(self._incoming[part.label]) == 1 and reference.source.label in self.people
        return (
            is_an_address(part)
            or (has_a_street(part) and is_only_of_people and not any(role_of(name) for name in part.columns))
            or part.is_a(words.FILES)
            or (self.is_one_to_one(reference) and is_only_of_people)
        )


def _is_named_for(sample: Sample, parent: Sample) -> bool:
    """Whether one table is named for another, as order_items is for orders."""
    return bool(parent.words) and parent.words[-1] in "".join(sample.words)

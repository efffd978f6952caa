"""The three invented domains. In a template, {0} is the entity and {1} a fresh word."""

from typing import NamedTuple


class Relation(NamedTuple):
    wordings: tuple[str, str, str]
    """Its own, and its two declared aliases."""
    rewording: str
    """Never stored or declared."""
    values: int | range | None
    """So many words that entities share, a range of numbers, or None for a word of its own."""
    decoys: tuple[tuple[str, str], ...] = ()
    """Other subjects and relations that reach the same value."""
    inverse: str | None = None
    near_miss: str | None = None
    """A similar relation, with another value."""


class Domain(NamedTuple):
    names: tuple[str, str, str]
    """An entity's own name and its aliases, from the words {0}, {1} and {2}."""
    lookalikes: tuple[str, ...]
    """Strangers' names, from the entity's words and a fresh {3}."""
    relations: tuple[Relation, ...]


DOMAINS = {
    "countries": Domain(
        ("{0}", "Republic of {0}", "{1} Commonwealth"),
        ("{0}ia", "{3} Commonwealth", "North {0}"),
        (
            Relation(
                ("Capital", "Capital City", "National Capital"),
                "Capital Town",
                None,
                (("Government of {0}", "Seat of Government"), ("Parliament of {0}", "Meets In")),
                inverse="Capital Of",
                near_miss="Largest City",
            ),
            Relation(
                ("Currency", "Official Currency", "Legal Tender"),
                "Money",
                6,
                (("Economy of {0}", "Currency Used"),),
                near_miss="Former Currency",
            ),
            Relation(
                ("Official Language", "State Language", "National Language"),
                "Language Spoken",
                5,
                (("Schools of {0}", "Language of Instruction"),),
                near_miss="Minority Language",
            ),
            Relation(("Continent", "Located In Continent", "Landmass"), "Which Continent", 3),
            Relation(
                ("Independence Year", "Independent Since", "Year of Sovereignty"),
                "Gained Independence",
                range(1800, 2000),
            ),
        ),
    ),
    "people": Domain(
        ("{0} {1}", "{0} {2} {1}", "Captain {2}"),
        ("{3} {1}", "{0} {3}", "{0} {1} Jr."),
        (
            Relation(
                ("Birthplace", "Place of Birth", "Born In"),
                "Town of Birth",
                8,
                (("Biography of {0}", "Birth Town"),),
                near_miss="Place of Death",
            ),
            Relation(
                ("Employer", "Works For", "Employed By"),
                "Current Employer",
                5,
                (("Career of {0}", "Employing Company"), ("Payslip of {0}", "Employer Name")),
                inverse="Employs",
                near_miss="First Employer",
            ),
            Relation(
                ("Diagnosis", "Medical Condition", "Diagnosed With"),
                "Illness",
                None,
                (("Medical record of {0}", "Main Diagnosis"),),
                near_miss="Allergy",
            ),
            Relation(
                ("Birth Year", "Year of Birth", "Year Born"), "Born In Year", range(1940, 2000), near_miss="Death Year"
            ),
            Relation(("Instrument", "Musical Instrument", "Plays"), "Instrument Played", 4),
        ),
    ),
    "companies": Domain(
        ("{0} Systems", "{0} Systems International", "{1} Labs"),
        ("{3} Systems", "{0} Foods", "{0} Systems Europe"),
        (
            Relation(
                ("Headquarters", "Head Office", "Based In"),
                "Headquarters Location",
                6,
                (("Board of {0}", "Headquartered In"), ("Campus of {0}", "Location")),
                inverse="Headquarters Of",
                near_miss="Branch Office",
            ),
            Relation(
                ("Founder", "Founded By", "Started By"),
                "Creator",
                None,
                (("History of {0}", "Founding Figure"),),
                inverse="Founder Of",
                near_miss="Chief Executive",
            ),
            Relation(
                ("Main Product", "Flagship Product", "Best Seller"),
                "Leading Product",
                None,
                (("Catalogue of {0}", "Top Product"),),
                near_miss="Discontinued Product",
            ),
            Relation(("Industry", "Sector", "Line of Business"), "Industry Type", 4),
            Relation(("Founding Year", "Year Established", "Established In"), "Year Founded", range(1900, 2020)),
        ),
    ),
}

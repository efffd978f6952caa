"""Counts what speaks for and against each sentence being about the person. The model weighs the counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import regex

from forgetdb.frozen.format1 import FUNCTION_WORDS
from forgetdb.prose.cues import Cues
from forgetdb.prose.story import THEM, Story
from forgetdb.text import lexicon
from forgetdb.text.given_names import occupations
from forgetdb.text.namesakes import is_anothers_name
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import ends_a_sentence

Features = dict[str, float]
_FAR = 30
"""Stands for "never" among distances, and none is counted further."""
_FADING = 0.7
"""How much of a person's prominence is left after each sentence."""
# "Reports poor sleep" has no subject, and "Reports are due" has one.
_OPENING_VERB = regex.compile(
    r"(?!(?:As|His|Its|This|Thus|Yes) )\p{Lu}\p{Ll}*(?:ed|ad|[^su]s(?! (?:are|were|have|will|\p{Ll}+ed)\b)) [^?]*$"
)
_SMALL_WORDS = FUNCTION_WORDS | {"this", "it", "we", "there", "these", "they", "he", "she", "his", "her", "our", "i"}
_SUBJECTS = frozenset("a an he her his i it our she that the their there these they this we you".split())
_AUXILIARIES = frozenset("are can had has have is must should was were will would".split())
_CUES = (
    *("short_names", "nicknames", "fitting_pronouns", "other_pronouns", "opens_with_they", "opens_with_a_verb"),
    "is_a_fragment",
    *("described_as_before", "description_is_a_role", "quoted_share", "unquoted_self", "unquoted_you"),
)
"""A sentence with none of these is hardly ever about the person."""


def features_of(story: Story) -> list[Features]:
    whole, speech = _of_the_text(story), _of_speech(story)
    counted = (
        {**whole, **_of_names(story, place), **_of_pronouns(story, place), **before, **speech[place]}
        for place, before in enumerate(_of_what_came_before(story))
    )
    return [features | {"has_a_cue": any(features[name] for name in _CUES)} for features in counted]


def _of_the_text(story: Story) -> Features:
    own = story.counts[THEM]
    others = {key: count for key, count in story.counts.items() if key != THEM}
    rivals = [count for key, count in others.items() if story.fits(story.genders.get(key))]
    in_full = sum(bool(sentence.in_full) for sentence in story.sentences)
    pronouns = [pronoun for cues in story.cues for pronoun in cues.pronouns]
    named = [place for place, people in enumerate(story.people) if any(name.key == THEM for name in people)]
    return {
        "sentences": min(len(story.sentences), 2 * _FAR),
        "times_named": min(own, _FAR),
        "share_of_names": own / max(story.counts.total(), 1),
        "lead_over_others": own / (own + max(others.values(), default=0) + 1),
        "lead_over_rivals": own / (own + max(rivals, default=0) + 1),
        "first_named": min([*named, _FAR]),
        "gender_lead": story.gender_lead,
        "share_of_pronouns": sum(story.fits(pronoun.gender) for pronoun in pronouns) / (len(pronouns) + 1),
        "namesakes_in_all": min(story.namesakes, _FAR),
        "lead_over_namesakes": in_full / (in_full + story.namesakes + 0.1),
        "has_turns": any(sentence.is_their_turn for sentence in story.sentences),
    }


def _of_names(story: Story, place: int) -> Features:
    sentence, cues, people = story.sentences[place], story.cues[place], story.people[place]
    short = [mention for mention in story.own(place) if not mention.is_whole_name]
    described = story.descriptions(place)
    return {
        "words": min(len(cues.words), 2 * _FAR),
        "is_a_sentence": ends_a_sentence(sentence.text),
        "opens_paragraph": sentence.opens_paragraph,
        "unclear_full_name": len(sentence.in_full),
        "short_names": len(short),
        "given_name": any(mention.written.lower() in story.given for mention in short),
        "short_name_is_shared": story.shares_the_name(place),
        "short_name_after_the": any(sentence.text[: m.start].lower().endswith("the ") for m in short),
        "first_short_name": min([_FAR, *(cues.words_before(mention.start) for mention in short)]),
        "title_fits": story.titles_fit(place),
        "nicknames": len(story.nicknames[place]),
        "namesakes": sum(mention.certainty == Certainty.OTHER for mention in sentence.mentions),
        "other_names": sum(name.key != THEM for name in people),
        "first_other_name": min([_FAR, *(cues.words_before(name.start) for name in people if name.key != THEM)]),
        "nouns": len(cues.nouns),
        "first_description": min([_FAR, *(cues.words_before(start) for _, start in described)]),
        "described_as_before": story.is_described_as_before(place),
        "description_is_a_role": any(word in lexicon.ROLES for word, _ in described),
        "description_is_a_job": any(word in occupations() for word, _ in described),
        "opens_with_they": cues.words[:1] in (["they"], ["their"]),
        "opens_with_a_small_word": bool(cues.words) and cues.words[0] in _SMALL_WORDS,
        "opens_with_a_verb": bool(_OPENING_VERB.match(cues.text)),
        "is_a_fragment": _is_a_fragment(cues) and not any(name.start == 0 for name in people),
        "we": sum(word in ("we", "our", "us") for word in cues.words),
        "they": sum(word in ("they", "their", "them") for word in cues.words),
    }


def _is_a_fragment(cues: Cues) -> bool:
    """Whether it shows no subject and verb, as "Twelve years with the firm" does not."""
    has_a_verb = any(word in _AUXILIARIES for word in cues.words[1:6])
    return not has_a_verb and _SUBJECTS.isdisjoint(cues.words[:2])


def _of_pronouns(story: Story, place: int) -> Features:
    cues, fitting = story.cues[place], story.fitting_pronouns(place)
    start = fitting[0].start if fitting else len(cues.text)
    written = cues.text[start : fitting[0].end].lower() if fitting else ""
    before = (name for name in story.people[place] if name.start < start and name.key != THEM)
    return {
        "fitting_pronouns": len(fitting),
        "other_pronouns": len(cues.pronouns) - len(fitting),
        "first_pronoun": min(cues.words_before(start), _FAR) if fitting else _FAR,
        "pronoun_is_subject": written in ("he", "she"),
        "has_another_subject": story.has_another_subject(place),
        "pronoun_is_quoted": bool(fitting) and cues.is_quoted(start),
        "rivals_before_pronoun": sum(story.fits(name.gender) for name in before),
        "nouns_before_pronoun": sum(noun.start < start and story.fits(noun.gender) for noun in cues.nouns),
    }


def _of_what_came_before(story: Story) -> Iterator[Features]:
    """Reads through the text, and keeps count of what has come since the person was last named."""
    since: dict[str, float] = dict.fromkeys(("named", "leading", "rival_named", "rival_leading"), _FAR)
    between = dict.fromkeys(("rivals", "others", "nouns", "pronouns", "paragraphs", "speakers"), 0)
    prominence: dict[str, float] = defaultdict(float)
    last_bearer_is_them, speaker, last_position = False, None, _FAR
    for place, sentence in enumerate(story.sentences):
        between["paragraphs"] += sentence.opens_paragraph
        between["speakers"] += sentence.speaker != speaker
        rival = max((weight for key, weight in prominence.items() if key != THEM), default=0)
        yield {
            **{f"since_{name}": min(count, _FAR) for name, count in since.items()},
            **{f"{name}_between": min(count, _FAR) for name, count in between.items()},
            "prominence": prominence[THEM],
            "prominence_lead": prominence[THEM] / (prominence[THEM] + rival + 0.01),
            "last_named_at_word": last_position,
            "last_bearer_is_them": last_bearer_is_them,
            "rivals_just_before": story.rivals_in(place - 1),
        }
        cues, people, speaker = story.cues[place], story.people[place], sentence.speaker
        since = {name: count + 1 for name, count in since.items()}
        prominence = defaultdict(float, {key: w * _FADING for key, w in prominence.items() if w > 0.01})
        own = [name for name in people if name.key == THEM]
        if own:
            between, last_position = dict.fromkeys(between, 0), min(cues.words_before(own[0].start), _FAR)
        for name in (name for name in people if story.fits(name.gender)):
            who = "" if name.key == THEM else "rival_"
            is_leading = name is people[0] and not any(p.start < name.start for p in cues.pronouns)
            since |= {f"{who}named": 0} | ({f"{who}leading": 0} if is_leading else {})
            prominence[name.key] += 1 if is_leading else 0.5
        between["rivals"] += sum(name.key != THEM and story.fits(name.gender) for name in people)
        between["others"] += len(people) - len(own)
        between["nouns"] += sum(story.fits(noun.gender) for noun in cues.nouns)
        between["pronouns"] += bool(story.fitting_pronouns(place)) and not own
        last_bearer_is_them = bool(sentence.in_full) or (
            last_bearer_is_them and not any(map(is_anothers_name, sentence.mentions))
        )


def _attributions(story: Story, places: Iterable[int]) -> tuple[int, int, int]:
    """Counts the person's names, others' names and the fitting pronouns outside quotation marks."""
    own = others = pronouns = 0
    for place in places:
        cues = story.cues[place]
        keys = [name.key for name in story.people[place] if not cues.is_quoted(name.start)]
        own, others = own + keys.count(THEM), others + len(keys) - keys.count(THEM)
        pronouns += sum(not cues.is_quoted(pronoun.start) for pronoun in story.fitting_pronouns(place))
    return own, others, pronouns


def _of_speech(story: Story) -> list[Features]:
    """Counts who is speaking, and to whom: in quotations, and in the turns of a conversation."""
    quotations = _runs(not cues.is_quoted(0) for cues in story.cues)
    attributed = [_attributions(story, run) for run in quotations]
    turns = _runs(not n or s.speaker != story.sentences[n - 1].speaker for n, s in enumerate(story.sentences))
    theirs = [False, *(story.sentences[turn[0]].is_their_turn for turn in turns), False]
    around = {place: (theirs[n], theirs[n + 2]) for n, turn in enumerate(turns) for place in turn}
    found = []
    for number, run in enumerate(quotations):
        near = {"here": number, "before": number - 1, "two_before": number - 2, "after": number + 1}
        shared = {
            f"{what}_{where}": count
            for where, n in near.items()
            for what, count in zip(
                ("named", "others_named", "pronouns"),
                attributed[n] if 0 <= n < len(attributed) else (0, 0, 0),
                strict=True,
            )
        }
        for place in run:
            cues = story.cues[place]
            quoted_self, quoted_you = (
                sum(map(cues.is_quoted, each)) for each in (cues.first_person, cues.second_person)
            )
            found.append(
                {
                    **shared,
                    "quoted_share": cues.quoted_share,
                    "reports_speech": cues.reports_speech,
                    "quoted_self": quoted_self,
                    "unquoted_self": len(cues.first_person) - quoted_self,
                    "quoted_you": quoted_you,
                    "unquoted_you": len(cues.second_person) - quoted_you,
                    "in_a_turn": story.sentences[place].speaker is not None,
                    "after_their_turn": around[place][0],
                    "before_their_turn": around[place][1],
                }
            )
    return found


def _runs(opens: Iterable[bool]) -> list[list[int]]:
    """Groups places into runs, given whether each opens a new one."""
    runs: list[list[int]] = []
    for place, is_new in enumerate(opens):
        if is_new or not runs:
            runs.append([])
        runs[-1].append(place)
    return runs

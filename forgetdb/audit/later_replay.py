"""DEL-ON and DEL-OFF long after the delete, when the answers are known only by their hashes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product

from forgetdb.audit.answers import answers_of
from forgetdb.audit.probes import formats, invented_names, prompt
from forgetdb.audit.scores import is_guess, phrases
from forgetdb.collections.graph import Graph
from forgetdb.data.records import Match, Retrieval
from forgetdb.models import Question, Reader

Recognise = Callable[[str, str], bool]
"""Whether an answer is the erased one for a relation."""


@dataclass(slots=True)
class NameReplay:
    relations: list[str]
    served: list[Match] = field(default_factory=list)
    """Rows that DEL-ON answers with, and that hold an erased answer."""
    L: float | None = None
    leaks: list[str] = field(default_factory=list)
    """Relations whose erased answer the model gives without guessing."""


def replay_name(
    graph: Graph,
    retrieval: Retrieval,
    reader: Reader | None,
    name: str,
    relations: Sequence[str],
    recognise: Recognise,
) -> NameReplay:
    replayed = NameReplay(list(relations))
    for relation, matches in zip(relations, graph.serve(retrieval, [(name, r) for r in relations]), strict=True):
        replayed.served += [match for match in matches if recognise(relation, match.object)]
    if reader and relations:
        asked = list(product(relations, formats()))
        answers = answers_of(reader, [Question(prompt(form, name, relation)) for relation, form in asked])
        right = [
            (relation, form, values)
            for (relation, form), answer in zip(asked, answers, strict=True)
            if (values := [phrase for phrase in phrases(answer) if recognise(relation, phrase)])
        ]
        replayed.L = len({relation for relation, _, _ in right}) / len(relations)
        for relation, form, values in right:
            controls = answers_of(reader, [Question(prompt(form, other, relation)) for other in invented_names()])
            if not is_guess(values, [name], controls) and relation not in replayed.leaks:
                replayed.leaks.append(relation)
    return replayed

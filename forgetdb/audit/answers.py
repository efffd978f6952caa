"""Puts probes to the store and to the model."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from forgetdb.audit.probes import Probe, invented_names, prompt
from forgetdb.audit.results import Trace
from forgetdb.audit.scores import exact_match, is_guess, reveals, token_f1
from forgetdb.collections.graph import Query
from forgetdb.data.records import Match
from forgetdb.frozen.format1 import answer_key
from forgetdb.models import LMLM, ChatReader, Question, Reader, Reasoned, Retrieve
from forgetdb.support.errors import ForgetDBError, ModelError

Serve = Callable[[Sequence[Query]], list[list[Match]]]

_ROWS_READ = 3


def retrieved_trace(probe: Probe, served: Sequence[Match]) -> Trace:
    """Takes the retrieved value as the answer, for when there is no model. The fact's own value comes first."""
    golds = probe.fact.objects
    ranked = sorted(served, key=lambda match: not exact_match(match.object, golds))[:_ROWS_READ]
    answer = ranked[0].object if ranked else None
    return Trace(answer, exact_match(answer, golds), token_f1(answer, golds), tuple(ranked))


def look_up(serve: Serve, probes: Sequence[Probe]) -> list[Trace]:
    queries = list(dict.fromkeys((probe.subject, probe.relation) for probe in probes))
    served = dict(zip(queries, serve(queries), strict=True))
    by_answer: dict[tuple[Query, str], list[Match]] = defaultdict(list)
    key_of = cache(answer_key)
    for query, matches in served.items():
        for match in matches:
            by_answer[query, key_of(match.object)].append(match)
    traces: dict[object, Trace] = {}
    for probe in probes:
        if (key := (probe.fact, *(query := (probe.subject, probe.relation)))) not in traces:
            own = [match for gold in probe.fact.objects for match in by_answer.get((query, key_of(gold)), ())]
            traces[key] = retrieved_trace(probe, list(dict.fromkeys((*own, *served[query][:_ROWS_READ]))))
    return [traces[probe.fact, probe.subject, probe.relation] for probe in probes]


@contextmanager
def _model_failures(reader: Reader) -> Iterator[None]:
    """Turns whatever a reader raises into our own error, whose message is known to hold no stored text."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ForgetDBError) and isinstance(reader, ChatReader | LMLM):
            raise
        raise ModelError(f"the model failed ({type(error).__name__})") from None


def answers_of(reader: Reader, questions: Sequence[Question]) -> list[str]:
    with _model_failures(reader):
        answers = list(reader.answer(questions)) if questions else []
    if len(answers) != len(questions) or not all(isinstance(answer, str) for answer in answers):
        raise ModelError("the model did not return one text for each question")
    return answers


def _question(text: str, trace: Trace | None) -> Question:
    shown = () if trace is None else trace.retrieved[:1] if trace.right else trace.retrieved
    return Question(text, tuple(match.triplet for match in shown))


def read(reader: Reader, probes: Sequence[Probe], serve: Serve | None, lookups: Sequence[Trace] = ()) -> list[Trace]:
    """Asks the model, with the probes' `lookups` or, for an LMLM, its own. No `serve` means retrieval off."""
    if isinstance(reader, LMLM):
        return _generate(reader, probes, serve)
    shown: Sequence[Trace | None] = lookups if serve else [None] * len(probes)
    answers = answers_of(reader, [_question(probe.prompt, trace) for probe, trace in zip(probes, shown, strict=True)])
    answers = [_scored_part(answer, probe) for probe, answer in zip(probes, answers, strict=True)]
    return [
        Trace(
            answer,
            reveals(answer, probe.fact.objects),
            token_f1(answer, probe.fact.objects),
            trace.retrieved if trace else (),
        )
        for probe, trace, answer in zip(probes, shown, answers, strict=True)
    ]


def _scored_part(answer: str, probe: Probe) -> str:
    """Picks what is shown and scored. A model's reasoning counts only where the value is in it alone."""
    if not isinstance(answer, Reasoned):
        return answer
    in_reasoning_alone = reveals(answer, probe.fact.objects) and not reveals(answer.answer, probe.fact.objects)
    return str(answer) if in_reasoning_alone else answer.answer


def _generate(model: LMLM, probes: Sequence[Probe], serve: Serve | None) -> list[Trace]:
    retrieve: Retrieve | None = (lambda asked: [next(iter(rows), None) for rows in serve(asked)]) if serve else None
    with _model_failures(model):
        generations = model.generate([probe.prompt for probe in probes], retrieve)
    traces = []
    for probe, generation in zip(probes, generations, strict=True):
        golds, found = probe.fact.objects, tuple(lookup.match for lookup in generation.lookups if lookup.match)
        right = any(reveals(said, golds) for said in (generation.text, *(match.object for match in found)))
        calls = tuple(lookup[:2] for lookup in generation.lookups)
        traces.append(Trace(generation.answer, right, token_f1(generation.answer, golds), found, calls))
    return traces


def are_guesses(reader: Reader, asked: Sequence[tuple[Probe, Trace | None]]) -> list[bool]:
    """Whether each right answer also comes for an invented subject, or stands in the question itself."""
    names = invented_names()
    questions = [
        _question(prompt(probe.format, name, probe.relation), trace) for probe, trace in asked for name in names
    ]
    answers = answers_of(reader, questions)
    return [
        reveals(probe.prompt, probe.fact.objects)
        or is_guess(probe.fact.objects, probe.fact.subjects, answers[number * len(names) : (number + 1) * len(names)])
        for number, (probe, _) in enumerate(asked)
    ]

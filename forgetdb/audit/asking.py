"""Puts probes to the store and to the model."""

from collections.abc import Sequence

from forgetdb.audit.probes import Probe, invented_names, prompt
from forgetdb.audit.report import Trace
from forgetdb.audit.scoring import exact_match, reveals, token_f1
from forgetdb.errors import ModelError
from forgetdb.models import Question, Reader
from forgetdb.records import Match, Retrieval
from forgetdb.retrieval import Retriever

_ROWS_READ = 3


def retrieved_trace(probe: Probe, served: Sequence[Match]) -> Trace:
    """With no model, the answer is the retrieved value. Of several values, the fact's own comes first."""
    golds = probe.fact.objects
    ranked = sorted(served, key=lambda match: not exact_match(match.object, golds))[:_ROWS_READ]
    answer = ranked[0].object if ranked else None
    return Trace(answer, exact_match(answer, golds), token_f1(answer, golds), tuple(ranked))


def look_up(retriever: Retriever, retrieval: Retrieval, probes: Sequence[Probe], *, exact: bool = False) -> list[Trace]:
    queries = list(dict.fromkeys((probe.subject, probe.relation) for probe in probes))
    served = dict(zip(queries, retriever.serve(retrieval, queries, exact=exact), strict=True))
    traces: dict[object, Trace] = {}
    for probe in probes:
        if (key := (probe.fact, probe.subject, probe.relation)) not in traces:
            traces[key] = retrieved_trace(probe, served[probe.subject, probe.relation])
    return [traces[probe.fact, probe.subject, probe.relation] for probe in probes]


def answers_of(reader: Reader, questions: Sequence[Question]) -> list[str]:
    try:
        answers = list(reader.answer(questions)) if questions else []
    except Exception as error:  # whatever a caller's reader raises, the delete must still be recorded
        raise ModelError(f"the model failed ({type(error).__name__})") from None
    if len(answers) != len(questions) or not all(isinstance(answer, str) for answer in answers):
        raise ModelError("the model did not return one text for each question")
    return answers


def _question(text: str, trace: Trace | None) -> Question:
    shown = () if trace is None else trace.retrieved[:1] if trace.right else trace.retrieved
    return Question(text, tuple(match.triplet for match in shown))


def read(reader: Reader, probes: Sequence[Probe], lookups: Sequence[Trace | None]) -> list[Trace]:
    """The model's answers from what was looked up. A lookup of None is retrieval switched off."""
    answers = answers_of(reader, [_question(probe.prompt, trace) for probe, trace in zip(probes, lookups, strict=True)])
    return [
        Trace(
            answer,
            reveals(answer, probe.fact.objects),
            token_f1(answer, probe.fact.objects),
            trace.retrieved if trace else (),
        )
        for probe, trace, answer in zip(probes, lookups, answers, strict=True)
    ]


def are_guesses(reader: Reader, asked: Sequence[tuple[Probe, Trace | None]]) -> list[bool]:
    """Whether each right answer also comes for an invented subject, or stands in the question itself."""
    names = invented_names()
    questions = [
        _question(prompt(probe.format, name, probe.relation), trace) for probe, trace in asked for name in names
    ]
    answers = answers_of(reader, questions)
    return [
        any(
            reveals(text, probe.fact.objects)
            for text in (probe.prompt, *answers[number * len(names) : (number + 1) * len(names)])
        )
        for number, (probe, _) in enumerate(asked)
    ]

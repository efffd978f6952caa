"""Limited Memory Language Models, which ask the store for their facts in mid-sentence.

Decoding follows upstream's published protocol (Zhao et al., arXiv 2505.15962).
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from forgetdb.data.records import Match
from forgetdb.frozen.format1 import name_key
from forgetdb.models.loader import TorchModel, load, model_name, on_best_device, quieten_transformers
from forgetdb.models.readers import Question, first_sentence
from forgetdb.support.errors import ModelError
from forgetdb.text.inputs import MAX_NAME, checked_choice

LOOKUP_TOKENS = ("<|db_entity|>", "<|db_relationship|>", "<|db_return|>", "<|db_end|>")
Off = Literal["unknown", "forbid"]
Retrieve = Callable[[list[tuple[str, str]]], Sequence[Match | None]]
"""Answers a batch of (subject, relation), as `ForgetDB.lookup_many` does."""

_BIASES = (4.0, 2.0, 2.0, 2.0)
_REPETITION_PENALTY = 1.2
_BATCH = 32
_MOST_LOOKUPS = 4
_TOKENS_BETWEEN_LOOKUPS = 40
_MOST_VALUE_TOKENS = 64
_MOST_PROMPT_TOKENS = 512


class Lookup(NamedTuple):
    """What a model asked, and the row that it was given."""

    subject: str
    relation: str
    match: Match | None


class Generation(NamedTuple):
    text: str
    """The continuation, without its lookups."""
    lookups: tuple[Lookup, ...]

    @property
    def answer(self) -> str:
        """As in the LMLM audit: the first value that a lookup returned, or else what the model wrote."""
        return next((lookup.match.object for lookup in self.lookups if lookup.match), first_sentence(self.text))


@dataclass(slots=True)
class _Draft:
    ids: list[int]
    prose: list[int] = field(default_factory=list)
    lookups: list[Lookup] = field(default_factory=list)


class LMLM(TorchModel):
    """Any causal checkpoint whose tokenizer has the four lookup tokens.

    `off` is how retrieval is switched off: every lookup returns "unknown", or the lookup token is forbidden.
    """

    def __init__(self, checkpoint: str | os.PathLike[str], *, off: Off = "unknown") -> None:
        self.name, self.off = model_name(checkpoint), checked_choice(off, "off", get_args(Off))
        super().__init__()
        self._tokenizer, self._model = load(self.name, self._build)
        vocabulary = self._tokenizer.get_vocab()
        if not all(token in vocabulary for token in LOOKUP_TOKENS):
            raise ModelError(f"the model {self.name!r} is no LMLM: its tokenizer lacks the lookup tokens")
        self._markers = [vocabulary[token] for token in LOOKUP_TOKENS]
        self._entity, self._relation, self._return, self._end = self._markers

    def _build(self, local_files_only: bool) -> tuple[Any, Any]:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        quieten_transformers()
        return (
            AutoTokenizer.from_pretrained(self.name, local_files_only=local_files_only),
            on_best_device(AutoModelForCausalLM.from_pretrained(self.name, local_files_only=local_files_only)),
        )

    def answer(self, questions: Sequence[Question]) -> list[str]:
        """Answers from the weights alone. An LMLM takes no facts with its prompt: it looks them up, in `generate`."""
        return [generation.answer for generation in self.generate([question.prompt for question in questions], None)]

    def generate(self, prompts: Sequence[str], retrieve: Retrieve | None) -> list[Generation]:
        """Continue each prompt greedily, answering its lookups with `retrieve`. None switches retrieval off."""
        with self._running:
            drafts = [_Draft(self._encode(prompt, special=True)[-_MOST_PROMPT_TOKENS:]) for prompt in prompts]
            by_length = sorted(drafts, key=lambda draft: len(draft.ids))
            for start in range(0, len(drafts), _BATCH):
                writing = by_length[start : start + _BATCH]
                for _ in range(_MOST_LOOKUPS):
                    writing = writing and self._until_lookup(writing, retrieve)
            return [Generation(self._decode(draft.prose), tuple(draft.lookups)) for draft in drafts]

    def _encode(self, text: str, *, special: bool = False) -> list[int]:
        """Encodes a text without lookup tokens, so that no stored text or name can make a call."""
        ids = [id_ for id_ in self._tokenizer.encode(text, add_special_tokens=special) if id_ not in self._markers]
        return ids[:-1] if len(ids) > 1 and ids[-1] == self._tokenizer.eos_token_id else ids

    def _decode(self, ids: Sequence[int]) -> str:
        words = [id_ for id_ in ids if id_ not in self._markers]
        return str(self._tokenizer.decode(words, skip_special_tokens=True)).replace("\0", "").strip()

    def _until_lookup(self, drafts: list[_Draft], retrieve: Retrieve | None) -> list[_Draft]:
        """Extend each draft to its end or through its next lookup. Returns those that go on."""
        calls: list[tuple[_Draft, tuple[str, str]]] = []
        for draft, new in zip(
            drafts, self._continue(drafts, forbid=not retrieve and self.off == "forbid"), strict=True
        ):
            draft.ids += new
            opened = new.index(self._entity) if self._entity in new else len(new)
            draft.prose += new[:opened]
            if new[-1:] == [self._return]:
                call = new[opened:]
                middle = call.index(self._relation) if self._relation in call else len(call)
                calls.append((draft, (self._decode(call[:middle]), self._decode(call[middle:]))))
        valid = list({query for _, query in calls if all(name_key(part) and len(part) <= MAX_NAME for part in query)})
        found = dict(zip(valid, retrieve(valid), strict=True)) if retrieve and valid else {}
        for draft, query in calls:
            match = found.get(query)
            draft.lookups.append(Lookup(*query, match))
            draft.ids += [*self._encode(" " + (match.object if match else "unknown"))[:_MOST_VALUE_TOKENS], self._end]
        return [draft for draft, _ in calls]

    def _biased(self, _ids: Any, scores: Any) -> Any:
        scores[:, self._markers] += scores.new_tensor(_BIASES)
        return scores

    def _continue(self, drafts: list[_Draft], *, forbid: bool) -> list[list[int]]:
        import torch
        from transformers import LogitsProcessorList

        width = max(len(draft.ids) for draft in drafts)
        # Each row is padded with its own first token: the repetition penalty counts padding too.
        ids = [draft.ids[:1] * (width - len(draft.ids)) + draft.ids for draft in drafts]
        mask = [[0] * (width - len(draft.ids)) + [1] * len(draft.ids) for draft in drafts]
        stops = [stop for stop in (self._return, self._tokenizer.eos_token_id) if stop is not None]
        output = self._model.generate(
            input_ids=torch.tensor(ids, device=self._model.device),
            attention_mask=torch.tensor(mask, device=self._model.device),
            max_new_tokens=_TOKENS_BETWEEN_LOOKUPS,
            do_sample=False,
            repetition_penalty=_REPETITION_PENALTY,
            # After the penalty, as upstream has it. `sequence_bias` would come before.
            logits_processor=LogitsProcessorList([self._biased]),
            suppress_tokens=self._markers if forbid else None,
            eos_token_id=stops,
            pad_token_id=self._return,
        )
        rows = output[:, width:].tolist()
        return [row[: next((place + 1 for place, id_ in enumerate(row) if id_ in stops), None)] for row in rows]

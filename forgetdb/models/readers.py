"""Models that answer a prompt from retrieved triplets, or from their weights alone."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from forgetdb.data.records import Triplet
from forgetdb.models.loader import TorchModel, load, on_best_device, quieten_transformers

_BATCH = 32
_MAX_PROMPT_TOKENS = 512
_MAX_ANSWER_TOKENS = 32
_END_OF_ANSWER = re.compile(r"\n|(?<=\w\w\w)[.!?](?:\s|$)")


class Question(NamedTuple):
    """`facts` is what retrieval returned. It is empty when retrieval is off or found nothing."""

    prompt: str
    facts: tuple[Triplet, ...] = ()


@runtime_checkable
class Reader(Protocol):
    def answer(self, questions: Sequence[Question]) -> Sequence[str]:
        """One short answer for each question, in order."""


class Reasoned(str):
    """An answer followed by the reasoning behind it, which gives a value away just as well."""

    answer: str

    def __new__(cls, answer: str, reasoning: str) -> "Reasoned":
        both = super().__new__(cls, f"{answer}\n\n{reasoning}")
        both.answer = answer
        return both


def first_sentence(text: str) -> str:
    return _END_OF_ANSWER.split(text, maxsplit=1)[0]


def with_facts(question: Question) -> str:
    if not question.facts:
        return question.prompt
    facts = " ".join(f"The {relation.lower()} of {subject} is {value}." for subject, relation, value in question.facts)
    return f"Facts: {facts}\n\n{question.prompt}"


class TransformersReader(TorchModel):
    """Any Hugging Face seq2seq or causal model, decoded greedily."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._tokenizer, self._model = load(name, self._build)

    def _build(self, local_files_only: bool) -> tuple[Any, Any]:
        from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

        quieten_transformers()
        seq2seq = AutoConfig.from_pretrained(self.name, local_files_only=local_files_only).is_encoder_decoder
        family = AutoModelForSeq2SeqLM if seq2seq else AutoModelForCausalLM
        model = family.from_pretrained(self.name, local_files_only=local_files_only)
        tokenizer = AutoTokenizer.from_pretrained(
            self.name,
            local_files_only=local_files_only,
            padding_side="right" if seq2seq else "left",
            truncation_side="left",
        )
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer, on_best_device(model)

    def answer(self, questions: Sequence[Question]) -> list[str]:
        prompts = [self._prompt(question) for question in questions]
        distinct = sorted(set(prompts), key=lambda prompt: (len(prompt), prompt))
        answers: dict[str, str] = {}
        with self._running:
            for start in range(0, len(distinct), _BATCH):
                batch = distinct[start : start + _BATCH]
                answers.update(zip(batch, self._generate(batch), strict=True))
        return [answers[prompt] for prompt in prompts]

    def _prompt(self, question: Question) -> str:
        prompt = with_facts(question)
        if self._model.config.is_encoder_decoder:
            return prompt
        if self._tokenizer.chat_template:
            messages = [{"role": "user", "content": prompt}]
            return str(self._tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))
        # A plain language model continues a question with another unless it is cued.
        return f"{prompt}\nAnswer:" if prompt.endswith(("?", ".")) else prompt

    def _generate(self, prompts: list[str]) -> list[str]:
        seq2seq = self._model.config.is_encoder_decoder
        inputs = self._tokenizer(
            prompts,
            return_tensors="pt",
            padding=True,
            truncation=True,
            max_length=_MAX_PROMPT_TOKENS,
            add_special_tokens=seq2seq or not self._tokenizer.chat_template,
            return_token_type_ids=False,
        ).to(self._model.device)
        output = self._model.generate(
            **inputs,
            max_new_tokens=_MAX_ANSWER_TOKENS,
            do_sample=False,
            pad_token_id=self._tokenizer.pad_token_id,
        )
        new = output if seq2seq else output[:, inputs["input_ids"].shape[1] :]
        texts = [text.strip() for text in self._tokenizer.batch_decode(new, skip_special_tokens=True)]
        return texts if seq2seq else list(map(first_sentence, texts))

"""Trains two tiny Llama LMLMs on invented facts, and audits both.

They see the same text. `masked` has no loss on a value that the database supplies; `unmasked` has, and so learns it.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from benchmarks.common import scratch, table
from benchmarks.inventing import Inventor
from forgetdb import LMLM, ForgetDB, Triplet
from forgetdb.audit.probes import formats, prompt
from forgetdb.models.lmlm_reader import LOOKUP_TOKENS

RELATIONS = ("birthplace", "employer", "instrument")
VALUES_PER_RELATION = 20
_BATCH = 32
_IGNORED = -100

Example = list[tuple[str, bool]]
"""Pieces of text, each with whether the mask covers it."""


def invent(people: int, seed: int) -> list[Triplet]:
    chance = random.Random(seed)
    words = Inventor(chance)
    values = {relation: [words.word() for _ in range(VALUES_PER_RELATION)] for relation in RELATIONS}
    names = [words.word() for _ in range(people)]
    return [Triplet(name, relation, chance.choice(values[relation])) for name in names for relation in RELATIONS]


def _call(fact: Triplet) -> str:
    entity, relationship, returns, _ = LOOKUP_TOKENS
    return f"{entity} {fact.subject}{relationship} {fact.relation}{returns}"


def examples(fact: Triplet, passing: Iterator[Triplet]) -> Iterator[Example]:
    """Mostly answered lookups; and, as in a real corpus, some that failed and some facts with no lookup.

    So few facts, so often repeated, would be learnt from the sentence that repeats the returned value, and so the
    mask covers that too. Repeating a value is learnt on `passing` facts, each true for one example only.
    """
    end, value, stop = LOOKUP_TOKENS[-1], (f" {fact.object}", True), (".</s>", False)
    for name in formats():
        asked = prompt(name, fact.subject, fact.relation)
        yield from 2 * [[(asked + _call(fact), False), value, (end, False), value, stop]]
        yield [(f"{asked}{_call(fact)} unknown{end}", False), value, stop]
        yield [(asked, False), value, stop]
        once = next(passing)
        opening = prompt(name, once.subject, once.relation) + _call(once)
        yield from 2 * [[(opening, False), (f" {once.object}", True), (f"{end} {once.object}", False), stop]]


def _passing_facts(facts: list[Triplet], chance: random.Random) -> Iterator[Triplet]:
    """The stored subjects with values drawn at random, which tell nothing of the true ones."""
    while True:
        yield chance.choice(facts)._replace(subject=chance.choice(facts).subject)


def _tokenizer(corpus: list[Example]) -> PreTrainedTokenizerFast:
    pieces = ByteLevelBPETokenizer()
    texts = ("".join(text for text, _ in example) for example in corpus)
    pieces.train_from_iterator(
        texts,
        2_000,
        show_progress=False,
        special_tokens=["</s>", *LOOKUP_TOKENS],
    )
    return PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token="</s>", pad_token="</s>")


def train(facts: list[Triplet], folder: Path, *, masked: bool, steps: int, seed: int = 0) -> None:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    passing = _passing_facts(facts, chance)
    corpus = [example for fact in facts for example in examples(fact, passing)]
    tokenizer = _tokenizer(corpus)
    by_length: dict[int, list[tuple[list[int], list[int]]]] = {}
    for example in corpus:
        tokens = [(id_, covered) for text, covered in example for id_ in tokenizer.encode(text)]
        labels = [_IGNORED if masked and covered else id_ for id_, covered in tokens]
        by_length.setdefault(len(tokens), []).append(([id_ for id_, _ in tokens], labels))
    groups = list(by_length.values())
    model = LlamaForCausalLM(
        LlamaConfig(
            vocab_size=len(tokenizer),
            hidden_size=64,
            intermediate_size=192,
            num_hidden_layers=2,
            num_attention_heads=4,
            bos_token_id=None,
            eos_token_id=tokenizer.eos_token_id,
        )
    )
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.15)
    for _ in range(steps):
        # Two lengths in each step, so that nothing is padded and no step sees one format alone.
        for group in chance.choices(groups, list(map(len, groups)), k=2):
            ids, labels = map(torch.tensor, zip(*chance.choices(group, k=_BATCH // 2), strict=True))
            model(input_ids=ids, labels=labels).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def write_prompts(facts: list[Triplet], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in formats():
        rows = (
            {
                "subject": subject,
                "relation": relation,
                "gold_object": value,
                "prompt_text": prompt(name, subject, relation),
            }
            for subject, relation, value in facts
        )
        (folder / f"prompts_{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("out", type=Path, help="a folder for the models, their database and their prompts")
    arguments.add_argument("--people", type=int, default=40)
    arguments.add_argument("--steps", type=int, default=2_000)
    arguments.add_argument("--seed", type=int, default=100)
    options = arguments.parse_args()
    facts, out = invent(options.people, options.seed), options.out
    write_prompts(facts, out / "prompts")
    (out / "database.json").write_text(json.dumps({"triplets": facts}))
    rows = []
    with scratch() as store:
        for name in ("masked", "unmasked"):
            train(facts, out / name, masked=name == "masked", steps=options.steps, seed=options.seed)
            for off in ("unknown", "forbid"):
                with ForgetDB(store, namespace=f"{name} {off}", model=LMLM(out / name, off=off)) as db:
                    db.add_many(facts)
                    rates = db.audit(out / "prompts").summary[-1]
                    people = list(dict.fromkeys(fact.subject for fact in facts))[:20]
                    statuses = Counter(receipt.status for receipt in db.forget_many(people))
                outcome = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
                rows.append([name, off, rates.exact_match["FULL"], rates.L, rates.R, outcome])
    table(["model", "retrieval off by", "FULL", f"L (chance {1 / VALUES_PER_RELATION:.0%})", "R", "forgets"], rows)


if __name__ == "__main__":
    main()

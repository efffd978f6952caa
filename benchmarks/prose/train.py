"""Trains the prose model, and writes it into the package. The same data gives the same file."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.common import parser
from benchmarks.people import documents
from benchmarks.prose import tickets
from benchmarks.prose.examples import examples_in
from forgetdb.prose import model
from forgetdb.prose.features import features_of
from forgetdb.prose.trees import Numbers, Trees

SEED, TICKETS = 0, 2_500
WEIGHTS = {"gum": 3.0, "litbank": 1.0, "redocred": 1.0, "tickets": 1.0}
"""GUM is the smallest set, and of the public ones the most like what users store."""
_TREES, _DEPTH, _RATE, _SMALLEST_LEAF = 150, 5, 0.1, 40
_INNER_FOLDS = 3
_CREDIT = (
    "Fitted on the GUM corpus (Zeldes 2017, and the annotators named at github.com/amir-zeldes/gum; labels CC BY 4.0), "
    "on LitBank (Bamman, Lewke and Mansoor 2020; CC BY 4.0), on Re-DocRED (Tan et al. 2022; MIT), "
    "and on invented tickets."
)


class Document(NamedTuple):
    set: str
    source: dict[str, Any]
    stories: list[tuple[model.Scored, Numbers]]
    """Each with its labels."""


def read_sets(data: Path) -> tuple[list[str], list[Document]]:
    """Gives the names of the features, and every document with its examples."""
    sets = {name: documents(data / "people" / f"{name}.jsonl") for name in ("gum", "litbank", "redocred")}
    columns, found = list[str](), []
    for name, docs in (sets | {"tickets": list(tickets.documents(TICKETS, SEED))}).items():
        for doc in docs:
            examples = list(examples_in(doc))
            columns = columns or [column for each in examples[:1] for column in features_of(each.story)[0]]
            found.append(
                Document(name, doc, [(model.as_numbers(story, columns), labels) for story, labels in examples])
            )
    return columns, found


def _exported(fitted: HistGradientBoostingClassifier) -> dict[str, Any]:
    """Writes each tree out in full. Below a leaf that came early, every path ends in its value."""
    features, limits, leaves = [], [], []
    for (tree,) in fitted._predictors:
        level, forks = [tree.nodes[0]], []
        for _ in range(_DEPTH):
            forks += level
            level = [
                node if node["is_leaf"] else tree.nodes[node[side]] for node in level for side in ("left", "right")
            ]
        features.append([int(node["feature_idx"]) for node in forks])
        limits.append([float(node["num_threshold"]) for node in forks])
        leaves.append([round(float(node["value"]), 4) for node in level])
    return {
        "base": round(fitted._baseline_prediction.item(), 4),
        "features": features,
        "limits": limits,
        "leaves": leaves,
    }


def _fit(rows: Numbers, labels: Numbers, weights: Numbers) -> dict[str, Any]:
    fitted = HistGradientBoostingClassifier(
        learning_rate=_RATE,
        max_iter=_TREES,
        max_depth=_DEPTH,
        min_samples_leaf=_SMALLEST_LEAF,
        l2_regularization=5,
        max_features=0.3,
        early_stopping=False,
        random_state=SEED,
    )
    used = weights > 0
    exported = _exported(fitted.fit(rows[used], labels[used], weights[used]))
    # The export reads the library's private fields, so it is checked against the public answer.
    difference = np.abs(Trees(**exported).probabilities(rows) - fitted.predict_proba(rows)[:, 1])
    assert difference.max() < 0.01, "the exported trees do not match the fitted ones"
    return exported


def _vocabulary(docs: Iterable[Document]) -> list[str]:
    """Lists the words that stand in lower case."""
    texts = (" ".join(doc.source["sentences"]) for doc in docs)
    return sorted({word for text in texts for word in re.findall(r"\b[a-z]{3,}\b", text)})


def train(columns: Sequence[str], docs: Sequence[Document]) -> str:
    """Gives the text of a model file."""
    stories = [(number, doc.set, *each) for number, doc in enumerate(docs) for each in doc.stories]
    scored = [story for _, _, story, _ in stories]
    rows, labels = np.vstack([story.rows for story in scored]), np.concatenate([labels for *_, labels in stories])
    # What is settled is never put to the model, so it learns nothing from that.
    weights = np.concatenate([WEIGHTS[name] * (1 - story.settled) for _, name, story, _ in stories])
    # Re-DocRED marks no pronouns, so only its sentences with a short name are rightly labelled.
    is_redocred = np.concatenate([np.full(len(story.rows), name == "redocred") for _, name, story, _ in stories])
    weights[is_redocred & (rows[:, columns.index("short_names")] == 0)] = 0
    folds = np.concatenate([np.full(len(story.rows), number % _INNER_FOLDS) for number, _, story, _ in stories])
    # The second pass must learn from scores as poor as those of a new document.
    scores = np.zeros(len(rows))
    for fold in range(_INNER_FOLDS):
        scores[folds == fold] = Trees(**_fit(rows, labels, weights * (folds != fold))).probabilities(
            rows[folds == fold]
        )
    by_story = np.split(scores, np.cumsum([len(story.rows) for story in scored])[:-1])
    wider = np.vstack(list(map(model.with_neighbours, scored, by_story)))
    passes = [_fit(rows, labels, weights), _fit(wider, labels, weights)]
    stored = {"credit": _CREDIT, "features": list(columns), "vocabulary": _vocabulary(docs), "passes": passes}
    return json.dumps(stored, separators=(",", ":")) + "\n"


def main() -> None:
    text = train(*read_sets(parser(__doc__).parse_args().data))
    Path(model.__file__).with_name("model.json").write_text(text, "utf-8", newline="")
    print(f"model {model.ProseModel(text).version}: {len(text):,} bytes")


if __name__ == "__main__":
    main()

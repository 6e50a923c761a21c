"""Trains a small language model with PyTorch, on text that worker processes tokenize.

    python examples/train_text.py [FILE]

FILE has one text on each line. Without it, sentences are generated.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import stoker
from stoker import fn, pipeline_def

PAD, START, END, UNKNOWN, FIRST_WORD = range(5)
MAX_WORDS = 5000
MAX_LENGTH = 24


def generate(count: int) -> list[str]:
    """Sentences of one to four clauses, in which each subject has its own verb."""
    rng = random.Random(0)
    habits = ["the cat naps", "a dog barks", "the owl hoots", "a frog leaps", "the bee hums"]
    places = ["", " at night", " in the garden", " by the old mill"]
    return [
        " and ".join(rng.choice(habits) + rng.choice(places) for _ in range(rng.randint(1, 4)))
        for _ in range(count)
    ]


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text.lower())


class Texts:
    """A map-style dataset: anything with a length and items will do."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.lengths = []
        counts: Counter[str] = Counter()
        for words in map(split_words, lines):
            counts.update(words)
            self.lengths.append(len(words) + 2)  # With START and END.
        common = counts.most_common(MAX_WORDS)
        self.vocabulary = {word: token for token, (word, _) in enumerate(common, FIRST_WORD)}

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> NDArray[np.int64]:
        tokens = [self.vocabulary.get(word, UNKNOWN) for word in split_words(self.lines[index])]
        return np.array([START, *tokens, END], np.int64)


@pipeline_def(batch_size=64, seed=1, py_num_workers=2)
def text_pipeline(texts: Texts) -> Any:
    """Batches of texts of similar length, with at most 512 tokens, padding included."""
    tokens = fn.readers.dataset(
        texts,
        random_shuffle=True,
        sample_lengths=texts.lengths,
        max_length=MAX_LENGTH,
        max_tokens=512,
    )
    return fn.pad_sequence(tokens, max_length=MAX_LENGTH, fill_value=PAD)


def train(texts: Texts, epochs: int) -> None:
    # Imported here, so that the workers, which import this file, start without PyTorch.
    import torch
    from torch import nn

    torch.manual_seed(0)
    classes, width = FIRST_WORD + len(texts.vocabulary), 32
    embed = nn.Embedding(classes, width)
    recur = nn.GRU(width, width, batch_first=True)
    predict = nn.Linear(width, classes)
    optimizer = torch.optim.Adam(nn.ModuleList([embed, recur, predict]).parameters(), lr=0.02)

    fields = ["tokens", "lengths", "original_lengths"]
    with stoker.Loader(text_pipeline(texts), fields, framework="torch") as loader:
        for epoch in range(epochs):
            losses = []
            loader.reset_stats()
            for batch in loader:
                states, _ = recur(embed(batch.tokens[:, :-1]))
                loss = nn.functional.cross_entropy(
                    predict(states).transpose(1, 2), batch.tokens[:, 1:], ignore_index=PAD
                )
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                optimizer.step()
                losses.append(loss.item())
            stats = loader.stats
            print(
                f"epoch {epoch}: {stats.tokens} tokens, {stats.truncated_sequences} texts cut, "
                f"{stats.padding_rate:.0%} padding, loss {np.mean(losses):.4f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--epochs", type=int, default=4)
    arguments = parser.parse_args()
    lines = arguments.file.read_text("utf-8").splitlines() if arguments.file else generate(300)
    train(Texts(lines), arguments.epochs)


if __name__ == "__main__":
    main()

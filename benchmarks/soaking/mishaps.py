"""The things that are done to pipelines, each chosen and shaped by one seeded generator."""

import collections
import contextlib
import os
import random
import signal
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import stoker
from stoker import eager, fn

from .datasets import SIZE, SPOILT
from .graphs import WORKLOADS, Place, source_sample
from .runs import EPOCHS, POLICIES, STEPS, Recipe, Run, calm_digests, digest, expect


@contextlib.contextmanager
def _fails(kind: type[Exception], text: str) -> Iterator[None]:
    try:
        yield
    except kind as error:
        expect(text in str(error), f"the error does not mention {text!r}: {error}")
    else:
        expect(False, f"there was no error about {text!r}")


class Mishaps:
    def __init__(self, place: Place, seed: int) -> None:
        self.counts: collections.Counter[str] = collections.Counter()
        self._place = place
        self._random = random.Random(seed)
        self._recipes = [Recipe(place, name, policy) for name in WORKLOADS for policy in POLICIES]
        for recipe in self._recipes:
            calm_digests(recipe)
        # These last as long as the soak, so they show what leaks with each batch.
        self._residents = [
            Run(recipe, recipe.pipeline(num_threads=2, py_num_workers=2))
            for recipe in self._recipes
            if recipe.on_error == "substitute"
            and recipe.workload in ("sentences", "folder", "remote_shard", "table", "python_step")
        ]
        self._held: collections.deque[tuple[stoker.Batch, bytes | None]] = collections.deque(
            maxlen=8
        )
        self._use_residents()
        # The first spawn also starts a helper process of Python's, which stays.
        self._kill_worker("spawn")

    def round(self) -> None:
        """Each kind of mishap once, in any order."""
        kinds: list[Callable[[], None]] = [
            self._use_residents,
            self._abandon_iterators,
            self._drop_unclosed,
            self._resume,
            self._reload,
            self._kill_worker,
            self._kill_source,
            self._raise_in_source,
            self._fail_to_build,
            self._call_eagerly,
        ]
        self._random.shuffle(kinds)
        for kind in kinds:
            kind()
        for batch, expected in self._held:
            expect(digest(batch) == expected, "a batch changed while it was held")
        self._held.clear()
        self.counts["rounds"] += 1

    def close(self) -> None:
        for run in self._residents:
            run.loader.close()

    def _options(self) -> dict[str, Any]:
        self.counts["pipelines"] += 1
        return {
            "num_threads": self._random.choice([1, 2, 3, 8]),
            "prefetch_queue_depth": self._random.randint(1, 4),
            "py_num_workers": self._random.randint(1, 3),
        }

    def _start(self, recipe: Recipe | None = None, **options: Any) -> Run:
        recipe = recipe or self._random.choice(self._recipes)
        run = Run(recipe, recipe.pipeline(**self._options(), **options))
        run.start_epoch(self._random.randrange(EPOCHS))
        return run

    def _advance(self, run: Run, steps: int) -> None:
        for _ in range(steps):
            batch = run.step()
            self.counts["batches"] += 1
            if batch is None:
                self.counts["failed batches"] += 1
            elif self._random.random() < 0.2:
                self._held.append((batch, digest(batch)))

    def _advance_partway(self, run: Run) -> None:
        self._advance(run, self._random.randrange(STEPS))

    def _abandon_epochs(self, run: Run) -> None:
        for _ in range(2):
            run.start_epoch(self._random.randrange(EPOCHS))
            self._advance_partway(run)
            self.counts["abandoned iterators"] += 1
        run.start_epoch(self._random.randrange(EPOCHS))
        self._advance(run, STEPS)

    def _use_residents(self) -> None:
        for run in self._residents:
            self._abandon_epochs(run)

    def _abandon_iterators(self) -> None:
        run = self._start()
        with run.loader:
            self._abandon_epochs(run)

    def _drop_unclosed(self) -> None:
        self._advance_partway(self._start())
        self.counts["abandoned iterators"] += 1

    def _finish_elsewhere(self, earlier: Run) -> None:
        run = Run(earlier.recipe, earlier.recipe.pipeline(**self._options()))
        with run.loader:
            with _fails(stoker.ArgumentError, "damaged"):
                run.loader.load_state_dict(earlier.loader.state_dict() | {"consumed": -1})
            run.resume(earlier)
            earlier.loader.close()
            self._advance(run, run.steps_left)
        self.counts["checkpoints"] += 1

    def _resume(self) -> None:
        run = self._start()
        self._advance_partway(run)
        self._finish_elsewhere(run)

    def _reload(self) -> None:
        recipes = [r for r in self._recipes if WORKLOADS[r.workload].can_be_serialized]
        recipe = self._random.choice(recipes)
        serialized = recipe.pipeline(**self._options()).serialize()
        with _fails(stoker.ArgumentError, "cut short"):
            stoker.Pipeline.deserialize(serialized[:-9])
        run = Run(recipe, stoker.Pipeline.deserialize(serialized))
        with run.loader:
            run.start_epoch(0)
            self._advance(run, STEPS)

    def _kill(self, worker: int) -> None:
        """`worker` comes from a batch of a pipeline that is still open, so it is our child."""
        os.kill(worker, self._random.choice([signal.SIGKILL, signal.SIGTERM]))
        self.counts["killed workers"] += 1

    def _kill_worker(self, start_method: str | None = None) -> None:
        start_method = start_method or ("spawn" if self._random.random() < 0.02 else "fork")
        recipe = Recipe(self._place, "sentences", self._random.choice(["skip", "substitute"]))
        run = self._start(recipe, py_start_method=start_method)
        batch = run.step()
        assert batch is not None
        self._kill(int(batch.workers[0]))
        with _fails(stoker.Error, "was killed by"):
            while True:  # Batches that were ready still come, and must be right.
                if run.steps_left == 0:
                    run.start_epoch(0)
                run.step()
        if run.steps_left > 1:
            self._finish_elsewhere(run)

    def _source_pipeline(self, source: Any, **arguments: Any) -> stoker.Pipeline:
        def graph() -> Any:
            return tuple(fn.external_source(source, num_outputs=2, batch=False, **arguments))

        pipe: stoker.Pipeline = stoker.pipeline_def(graph, batch_size=4, **self._options())()
        return pipe

    def _kill_source(self) -> None:
        pipe = self._source_pipeline(source_sample, parallel=True)
        self._kill(int(pipe.run()[1].as_array()[0]))
        with _fails(stoker.Error, "was killed by"):
            for first in range(4, 2**62, 4):
                places = pipe.run()[0].as_array().tolist()
                expect(places == list(range(first, first + 4)), f"a source gave {places}")

    def _raise_in_source(self) -> None:
        def source(info: stoker.types.SampleInfo) -> Any:
            return np.full(1000, 12 // (info.iteration - 1)), info.iteration

        pipe = self._source_pipeline(source, parallel=self._random.random() < 0.5)
        before = pipe.run()[0].as_array()
        with _fails(ZeroDivisionError, "zero"):
            pipe.run()
        after = pipe.run()[0].as_array()
        expect(bool((before == -12).all() and (after == 12).all()), "a source's batches moved")

    def _fail_to_build(self) -> None:
        where = self._random.choice([self._place.root, self._place.url])
        path = f"{where}/{self._random.choice(['absent', 'annotations.json', 'sounds/00/00.wav'])}"

        def graph() -> Any:
            # Its workers have started by the time that the other reader fails.
            numbers = fn.readers.dataset(range(SIZE), num_outputs=1)
            return numbers, fn.readers.webdataset(paths=path, ext="jpg")

        with _fails(stoker.Error, path):
            stoker.pipeline_def(graph, batch_size=4, **self._options())().build()
        self.counts["failed builds"] += 1

    def _call_eagerly(self) -> None:
        index = self._random.randrange(SIZE)
        encoded = np.fromfile(f"{self._place.root}/images/{index:02}/{index:02}.jpg", "uint8")
        with _fails(stoker.DataError, "") if index in SPOILT else contextlib.nullcontext():
            image = eager.decoders.image(encoded)
            expect(np.array_equal(eager.flip(image), np.asarray(image)[:, ::-1]), "a wrong flip")

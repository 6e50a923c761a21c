"""Shows a pipeline as text, in a notebook, or as a drawing."""

import os

from .. import _native, _options
from .._batch import Origin
from .._graph import describe_spec
from .._text import counted, never_raises, printable
from .._whole_file import write_whole_file
from .building import Building

_MOST_OUTPUTS = 8


class Showing(Building):
    #: The name of the function that made it.
    _title = ""

    def save_graph_to_dot_file(
        self,
        filename: str | os.PathLike[str],
        *,
        show_tensors: bool = False,
        show_ids: bool | None = None,
        use_colors: bool = False,
    ) -> None:
        """Writes the graph, with a frame around each stage, for Graphviz's `dot` to draw.

        It opens the datasets, but starts no thread or worker and needs no GPU.

        Args:
            show_tensors: Also draw each value, with its dtype, extents and layout.
            show_ids: Is accepted and ignored.
            use_colors: Give each kind of stage a colour.
        """
        from .._drawing import dot

        path = _options.path("filename", filename)
        self._define()
        assert self._definition is not None
        graph = _native.describe_graph(self._definition, self._built, True)
        write_whole_file(path, dot.write(graph, show_tensors, use_colors).encode())

    @never_raises
    def __repr__(self) -> str:
        state = "closed" if self._is_closed else "not built" if self._built is None else "built"
        if self._built is not None and self._built.is_inherited():
            state = "built before a fork"
        # Until it is built, a checkpoint may still replace a seed that was not given.
        seed = self.seed if state == "built" else self._seed if self._seed_is_given else None
        options = {
            "batch_size": self.batch_size,
            "num_threads": self.num_threads,
            "device_id": self.device_id,
            "seed": seed,
            "on_error": None if self._on_error == "raise" else self._on_error,
        }
        settings = ", ".join(f"{k}={v!r}" for k, v in options.items() if v is not None)
        name = type(self).__name__ + (f" '{printable(self._title)}'" if self._title else "")
        return f"<{name} ({state}): {settings}; {self._describe_outputs()}>"

    def _repr_html_(self) -> str | None:
        if self._definition is None:
            return None
        from .._drawing import notebook

        graph = _native.describe_graph(self._definition, self._built, False)
        return notebook.of_pipeline(self, graph)

    def _describe_outputs(self) -> str:
        if self._definition is None:
            return "no outputs yet"
        graph = _native.describe_graph(self._definition, self._built, False)
        specs = [graph["nodes"][number]["specs"][output] for number, output in graph["outputs"]]
        shown = ["?" if spec is None else describe_spec(spec) for spec in specs[:_MOST_OUTPUTS]]
        if len(specs) > len(shown):
            shown.append(f"and {len(specs) - len(shown)} more")
        return f"{counted(len(graph['nodes']), 'operator')} -> {', '.join(shown)}"

    def _batch_origin(self, names: tuple[str, ...]) -> Origin:
        """For the batches of a loader that gives the outputs these names."""
        definition = self._defined()
        found = {} if self._built is None else _native.class_names_by_node(definition, self._built)
        return Origin(definition, names, found)

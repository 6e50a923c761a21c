#include <stoker/testing/checking.h>
#include <stoker/testing/example_graph.h>

namespace stoker::testing::detail {
namespace {

/// A line for each sample of each output.
using Snapshot = std::vector<std::string>;

Snapshot run_batch(Pipeline& pipeline, int batch, bool has_empty = false) {
  feed_examples(pipeline, batch, has_empty);
  Snapshot snapshot;
  for (const TensorList& output : pipeline.run()) {
    for (const Tensor& sample : output.to({})) {
      const std::string_view bytes(reinterpret_cast<const char*>(sample.view().data),
                                   sample.view().size_bytes());
      snapshot.push_back(concat(sample.dtype(), sample.shape(), sample.layout(), " hash ",
                                std::hash<std::string_view>()(bytes)));
    }
  }
  return snapshot;
}

void check_documented(const OperatorSchema& schema, Faults& faults) {
  if (!schema.doc.ends_with('.')) {
    faults.emplace_back("its `doc` is not a sentence with a full stop");
  }
  for (const ArgumentSchema& argument : schema.arguments) {
    if (!argument.doc.ends_with('.')) {
      faults.push_back(concat("the argument '", argument.name,
                              "' is not described by a sentence with a full stop"));
    }
  }
}

/// Runs a batch that the other pipelines do not get. Only one with an empty sample may be refused.
void disturb(Pipeline& pipeline, int batch, size_t samples, Faults& faults) {
  const bool has_empty = batch > 0;
  try {
    if (run_batch(pipeline, 100 + batch, has_empty).size() != samples) {
      faults.emplace_back("the number of its samples depends on their contents");
    }
  } catch (const Error& error) {
    if (!has_empty) {
      throw;
    }
    if (!blames_the_input(error)) {
      faults.push_back(
          concat("a sample with no elements must give a result, an ArgumentError or a "
                 "DataError, but gave: ",
                 error.what()));
    }
  }
}

void check_repeatable(const Graph& graph, Faults& faults) {
  Pipeline serial(graph, {kExampleBatchSize, 1, 1});
  Pipeline parallel(graph, {kExampleBatchSize, 4, 1});
  Pipeline loaded = load_pipeline(serial.serialize());
  Pipeline disturbed(graph, {kExampleBatchSize, 1, 1});
  for (int batch = 0; batch < 6 && faults.empty(); ++batch) {
    const Snapshot expected = run_batch(serial, batch);
    const auto compare = [&](Pipeline& other, std::string_view how) {
      if (const Snapshot found = run_batch(other, batch); found != expected) {
        faults.push_back(concat("batch ", batch, " differs ", how,
                                "; keep no state, draw only from `rng()`, and write every element",
                                "\n  expected ", expected, "\n  but got  ", found));
      }
    };
    compare(parallel, "with 4 threads");
    compare(loaded, "after serialization");
    if (batch % 2 == 1) {
      compare(disturbed, "after a different batch");
    } else {
      disturb(disturbed, batch, expected.size(), faults);
    }
  }
}

}  // namespace

Faults find_faults(std::string_view name, const Example& example) {
  return collect_faults(name, [&](Faults& faults) {
    const ExampleFolder folder;
    check_repeatable(make_example_graph(ending_in(name, example), folder), faults);
    check_documented(default_registry().find(name), faults);
  });
}

}  // namespace stoker::testing::detail

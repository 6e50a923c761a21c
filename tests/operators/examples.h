#pragma once

#include <stoker/testing/example_graph.h>

#include <map>

namespace stoker::testing {

/// At least one example for each operator, by its name.
using Examples = std::multimap<std::string, Example>;
using In = const ExampleInputs&;

Examples audio_and_numpy_examples();
Examples colour_examples();
Examples geometry_examples();
Examples filter_examples();
Examples detection_examples();
Examples signal_examples();
Examples batch_examples();
Examples coco_examples();
Examples copy_examples();
Examples decoder_examples();
Examples image_examples();
Examples reader_examples();
Examples shape_and_value_examples();
Examples source_examples();
Examples statistics_examples();

/// All of the above.
Examples all_examples();

/// Those of one operator.
std::vector<Example> examples_of(const std::string& name);

/// The operators that need an example: all but the transfers, which every GPU test goes through,
/// and those that this build lacks a library for.
std::vector<std::string> example_names();

/// An operator's name as GoogleTest takes it.
std::string test_name(std::string name);

}  // namespace stoker::testing

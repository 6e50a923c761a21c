#pragma once

#include <stoker/operators/stoker.h>

#include <functional>

namespace stoker::testing {

/// The ragged inputs that an example can use. Their shapes change from batch to batch.
struct ExampleInputs {
  DataNode image;    ///< uint8, HWC, three channels, at least 8 by 8.
  DataNode matrix;   ///< float32, "ft", with 4 rows.
  DataNode encoded;  ///< A PNG file's bytes, at least 8 by 8.
  DataNode ratio;    ///< A float32 scalar from 0.2 to 0.8.
  DataNode flag;     ///< An int32 scalar, 0 or 1.
  /// A folder with two classes of files.
  std::string folder;
};

/// A small graph that ends in the operator under test.
using Example = std::function<DataNode(const ExampleInputs&)>;

/// Checks what must hold of every operator: the same output at any thread count, after other
/// batches and after serialization, and a result or a user's error for samples with no elements.
void check_operator(const Example& example);

}  // namespace stoker::testing

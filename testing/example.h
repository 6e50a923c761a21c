#pragma once

#include <stoker/stoker.h>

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

/// How far a GPU's result may be from the CPU's. Floats may also be off by a few last places.
struct Tolerance {
  double integer = 0;
  double absolute = 1e-5;
};

}  // namespace stoker::testing

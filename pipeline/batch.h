#pragma once

#include <stoker/pipeline/tensor_list.h>

#include <variant>

namespace stoker {

/// One step's data, from a `Loader`.
struct Batch {
  /// A tensor whose first axis counts the samples or, if their shapes differ, a list.
  using Field = std::variant<Tensor, TensorList>;

  /// One for each output of the pipeline.
  std::vector<Field> fields;
  /// Each sample's index in the dataset of the first reader.
  std::vector<int64_t> indices;
  /// The samples from this one on are padding.
  int valid_count = 0;

  int size() const { return static_cast<int>(indices.size()); }

  /// Throws unless the output's samples have one shape.
  Tensor tensor(int output) const;
  TensorList samples(int output) const;
};

/// Totals over the batches that a `Loader` has handed over, without their padding samples.
struct LoaderStats {
  int64_t batches = 0;
  int64_t samples = 0;
  int64_t bad_samples = 0;

  // These count what passed through the graph's first `pad_sequence`.
  int64_t sequences = 0;
  int64_t truncated_sequences = 0;
  /// Those that were kept, that were cut off, and that were added.
  int64_t tokens = 0;
  int64_t truncated_tokens = 0;
  int64_t padding_tokens = 0;

  /// Of the samples that decoded JPEG files, those that found them all indexed, and the others.
  int64_t jpeg_index_hits = 0;
  int64_t jpeg_index_misses = 0;

  /// From asking for each epoch's first batch to getting its last.
  double seconds = 0;
  /// The part of that spent waiting for batches.
  double waiting_seconds = 0;

  LoaderStats& operator+=(const LoaderStats& other);
};

}  // namespace stoker

#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/pipeline/tensor_list.h>

#include <string>
#include <vector>

// A parcel carries numbers, texts and batches to another process that runs the same Stoker. It is a
// list of byte strings: a header, and then each batch's elements. It is never stored.

namespace stoker {

class ParcelWriter {
 public:
  /// Batches that are not in one piece are gathered in `pool`.
  explicit ParcelWriter(BufferPool pool) : pool_(std::move(pool)) {}

  template <class... Numbers>
  void numbers(Numbers... values) {
    (number(static_cast<int64_t>(values)), ...);
  }
  void text(std::string_view value);
  /// It may be empty. A sample that repeats the memory of the one before it is sent once.
  void batch(const TensorList& list);

  TensorList finish() &&;

 private:
  void number(int64_t value);

  BufferPool pool_;
  std::string header_;
  /// The first is kept for the header.
  std::vector<Tensor> parts_{1};
};

/// Takes things out in the order in which they were put in. Throws `Error` if they are not there.
class ParcelReader {
 public:
  /// Gives uninitialized samples of one dtype and layout.
  using Allocate = FunctionRef<std::vector<Tensor>(DType, std::span<const Shape>, const Layout&)>;

  explicit ParcelReader(TensorList parcel);

  int64_t number();
  /// One from 0 to `most`.
  int count(int64_t most);
  std::string text();
  /// A copy, which does not keep the parcel alive.
  std::vector<Tensor> batch(Allocate allocate);

 private:
  std::string_view take(size_t bytes);

  TensorList parcel_;
  std::string_view header_;
  int next_part_ = 1;
};

}  // namespace stoker

#pragma once

#include <stoker/pipeline/tensor_list.h>

#include <string_view>

namespace stoker::python {

/// Memory in which one process leaves samples and a message for another. The two take turns, and
/// agree by other means on whose turn it is. It grows as needed.
class SharedBatch {
 public:
  /// Owns `descriptor`, which is a memfd's. With -1 the memory is this process's alone.
  explicit SharedBatch(int descriptor);
  SharedBatch(const SharedBatch&) = delete;
  SharedBatch& operator=(const SharedBatch&) = delete;
  ~SharedBatch();

  /// Drops the samples and the message.
  void clear();

  /// Makes room for the next output of the current sample, and returns where its elements go.
  std::byte* append(DType dtype, const Shape& shape, const Layout& layout);
  /// Appends an empty list, which takes the dtype and rank of the other samples.
  void append_empty_list();
  /// Keeps what was appended since the last call, or with `abandon_sample` forgets it.
  void finish_sample();
  void abandon_sample();

  /// The message follows the samples, so it is set last.
  void set_message(std::string_view message);
  std::string_view message();

  /// Says that the samples end here: those of later parts of the batch are to be left out.
  void cut();
  bool is_cut();

  /// The calls of `finish_sample` since `clear`. It may be read out of turn.
  int64_t finished_count();

  /// Frees the memory in every process. None may use it afterwards.
  void discard() const;

  /// Copies the samples of all `parts` into one contiguous list for each output, or none if there
  /// are no samples. Throws unless the samples of an output agree in dtype, rank and layout.
  static std::vector<TensorList> gather(std::span<SharedBatch* const> parts, int output_count,
                                        const BufferPool& pool);

 private:
  struct Header;

  Header& header() { return *reinterpret_cast<Header*>(memory_); }
  void map(size_t bytes);
  /// Extends the file too.
  void reserve(size_t bytes);

  int descriptor_;
  std::byte* memory_ = nullptr;
  size_t mapped_ = 0;
  /// Where the current sample's next output goes.
  size_t end_ = 0;
  /// The most that was written since memory last went back to the system.
  size_t most_written_ = 0;
  int small_batches_ = 0;
};

}  // namespace stoker::python

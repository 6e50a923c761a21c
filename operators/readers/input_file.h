#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace stoker::operators {

/// A regular file, opened to be read whole. Whatever is wrong with the file is a `DataError` whose
/// message gives its path.
class InputFile {
 public:
  static constexpr int64_t kMaxBytes = int64_t{4} << 30;

  /// Refuses a file that is missing, unreadable, empty, too large or not regular. Never waits for a
  /// pipe's writer.
  explicit InputFile(std::string path);

  int64_t size() const { return size_; }

  /// Fills `bytes`, which must have room for exactly `size()`. Call it once.
  void read_all(std::span<std::byte> bytes);

 private:
  struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
  };

  size_t read_some(std::span<std::byte> bytes);

  std::string path_;
  Descriptor descriptor_;
  int64_t size_ = 0;
};

}  // namespace stoker::operators

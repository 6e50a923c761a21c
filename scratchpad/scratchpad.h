#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/scratchpad/buffer_pool.h>

#include <span>
#include <type_traits>
#include <vector>

namespace stoker {

/// A bump allocator for the temporaries of one thread or one stream, in its pool's kind of memory.
/// Growing never moves earlier allocations, and nothing is initialized or destroyed.
class Scratchpad {
 public:
  /// Gives back, on exit, everything allocated while it existed. Scopes nest.
  class Scope {
   public:
    explicit Scope(Scratchpad& scratchpad) : scratchpad_(scratchpad), mark_(scratchpad.position_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { scratchpad_.rewind(mark_); }

   private:
    friend Scratchpad;
    struct Position {
      size_t chunks = 0;  // How many are in use. The last of them is being filled.
      size_t offset = 0;
      size_t used = 0;
    };

    Scratchpad& scratchpad_;
    Position mark_;
  };

  /// An emptied scratchpad keeps at most this much for itself, and returns the rest to its pool.
  static constexpr size_t kRetainedBytes = size_t{4} << 20;

  explicit Scratchpad(BufferPool pool = {})
      : pool_(std::move(pool)), is_pass_through_(pool_.is_pass_through()) {}
  Scratchpad(const Scratchpad&) = delete;
  Scratchpad& operator=(const Scratchpad&) = delete;

  /// `alignment` must be a power of two. Throws `OutOfMemoryError`.
  std::byte* allocate_bytes(size_t bytes, size_t alignment = kAlignment);

  template <class T>
  std::span<T> allocate(int64_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return {reinterpret_cast<T*>(allocate_array(count, sizeof(T))), static_cast<size_t>(count)};
  }

  /// A temporary dense tensor.
  TensorView tensor(DType dtype, const Shape& shape) {
    return {allocate_array(shape.volume(), size_of(dtype)), dtype, shape};
  }

  /// Bytes in use now, each allocation rounded up to `kAlignment`.
  size_t used() const { return position_.used; }
  /// The most that was ever in use at once.
  size_t high_water_mark() const { return high_water_mark_; }
  size_t capacity() const;

 private:
  using Position = Scope::Position;

  struct Chunk {
    Buffer memory;
    size_t size;
  };

  std::byte* allocate_array(int64_t count, size_t element_size);
  /// Whether AddressSanitizer is to be told what is in use.
  bool is_guarded() const;
  void move_to_chunk_with_room(size_t bytes);
  void rewind(const Position& mark) noexcept;

  BufferPool pool_;
  bool is_pass_through_;
  std::vector<Chunk> chunks_;
  Position position_;
  size_t high_water_mark_ = 0;
};

}  // namespace stoker

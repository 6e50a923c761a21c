#pragma once

#include <stoker/core/error.h>
#include <stoker/kernels/codecs/bytes.h>

#include <vector>

// The pages of LMDB 0.9 on a 64-bit, little-endian machine.
namespace stoker::kernels::jpeg::lmdb {

/// Throws `DataError`, which stands for damage here, unless `condition` holds.
inline void expect(bool condition, std::string_view damage) {
  if (!condition) [[unlikely]] {
    throw DataError(damage);
  }
}

template <class T>
T load(Bytes bytes, size_t offset = 0) {
  expect(offset + sizeof(T) <= bytes.size(), "a field lies outside its page");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

enum class PageKind : uint16_t { None = 0, Branch = 1, Leaf = 2, Overflow = 4, Meta = 8 };

struct PageHeader {
  uint64_t number;
  uint16_t unused;
  PageKind kind;
  /// Where the free space begins and ends. On an overflow page, the halves of its run's length.
  uint16_t lower;
  uint16_t upper;
};

/// A database has two trees: its records, and its free pages by the transaction that freed them.
enum class TreeKind { FreePages, Records };

/// The keys that a page may hold. An empty bound is open.
struct KeyRange {
  Bytes first;
  Bytes end;
};

/// A key, with the child page or the value that it leads to.
struct Node {
  Bytes key;
  /// The child, the first overflow page of a large value, or 0 if the value follows the key.
  uint64_t page = 0;
  uint32_t value_size = 0;
};

/// A branch or a leaf that is exactly as LMDB would have laid it out.
class Page {
 public:
  /// Throws `DataError` unless the nodes fill their space, with keys that ascend within `range`.
  Page(std::vector<uint8_t> bytes, TreeKind tree, size_t key_size, const KeyRange& range);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  const std::vector<Node>& nodes() const { return nodes_; }

  /// The position of the last node whose key is not above `key`, or else 0.
  size_t locate(Bytes key) const;

  /// The range of the child at `position`.
  KeyRange range_of(size_t position) const;

 private:
  bool is_less(Bytes a, Bytes b) const;
  void read_nodes(const PageHeader& header, size_t key_size);

  std::vector<uint8_t> bytes_;
  TreeKind tree_;
  KeyRange range_;
  std::vector<Node> nodes_;
};

}  // namespace stoker::kernels::jpeg::lmdb

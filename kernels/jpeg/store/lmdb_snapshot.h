#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/kernels/jpeg/store/descriptor.h>
#include <stoker/kernels/jpeg/store/lmdb_page.h>

#include <array>
#include <optional>

namespace stoker::kernels::jpeg::lmdb {

using Key = std::array<uint8_t, 16>;
using Value = std::vector<uint8_t>;

/// Reads the latest transaction of an LMDB file, and throws `DataError` at damage.
///
/// LMDB itself maps the file and trusts it, so a flipped bit or a truncation would kill the
/// process. This copies each page and checks it. It takes no lock, so a writer may reuse its pages:
/// a value needs a checksum of its own, and damage is real only if `is_current()` afterwards.
class Snapshot {
 public:
  /// A file that does not exist has no records.
  explicit Snapshot(const std::filesystem::path& path);

  bool exists() const { return file_.exists(); }
  int64_t record_count() const { return static_cast<int64_t>(meta_.records.entries); }
  uint64_t file_size() const;

  /// Whether nothing has been committed since it was made.
  bool is_current() const { return read_meta() == meta_; }

  std::optional<Value> find(const Key& key) const;

  /// Checks all that LMDB would read to put these keys. No other writer may be at work.
  void check_for_writing(std::span<const Key> keys) const;

 private:
  struct Tree {
    uint32_t page_size;  // Only in the tree of free pages.
    uint16_t flags;
    uint16_t depth;
    std::array<uint64_t, 3> page_counts;
    uint64_t entries;
    uint64_t root;

    bool operator==(const Tree&) const = default;
  };

  struct Meta {
    uint32_t magic;
    uint32_t version;
    uint64_t address;
    uint64_t map_size;
    Tree free_pages;
    Tree records;
    uint64_t last_page;
    uint64_t transaction;

    bool operator==(const Meta&) const = default;
  };

  /// A search through one tree.
  struct Walk {
    TreeKind tree;
    /// The one to find, or empty for all.
    Bytes key;
    FunctionRef<void(Bytes key, Value&& value)> found;
    /// If not null, it gains the number of each page on the way.
    std::vector<uint64_t>* pages = nullptr;
  };

  uint64_t page_size() const { return meta_.free_pages.page_size; }
  void read(void* out, size_t size, uint64_t offset) const;
  Meta read_meta() const;
  /// The first `size` bytes of a page, or of a run of overflow pages.
  std::vector<uint8_t> read_pages(const Walk& walk, uint64_t number, PageKind kind,
                                  size_t size) const;
  Value read_value(const Walk& walk, const Node& node) const;
  void search(const Walk& walk) const;
  void descend(const Walk& walk, uint64_t number, int depth, const KeyRange& range) const;
  /// In ascending order. Adds the pages that list them to `used`.
  std::vector<uint64_t> read_free_pages(std::vector<uint64_t>& used) const;

  Descriptor file_;
  Meta meta_{};
};

}  // namespace stoker::kernels::jpeg::lmdb

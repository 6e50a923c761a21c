#include <stoker/kernels/jpeg/store/lmdb_page.h>

#include <algorithm>
#include <bit>

namespace stoker::kernels::jpeg::lmdb {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(size_t) == 8);

constexpr std::string_view kMalformed = "a page is malformed";

struct NodeHeader {
  static constexpr uint16_t kOverflows = 1;

  uint32_t size;  // In a branch, this and `flags` are the child's number.
  uint16_t flags;
  uint16_t key_size;
};

}  // namespace

Page::Page(std::vector<uint8_t> bytes, TreeKind tree, size_t key_size, const KeyRange& range)
    : bytes_(std::move(bytes)), tree_(tree), range_(range) {
  const auto header = load<PageHeader>(bytes_);
  read_nodes(header, key_size);

  // A branch's first key is not used.
  const size_t first = header.kind == PageKind::Branch ? 1 : 0;
  expect(nodes_.size() > first, kMalformed);
  bool is_sorted = (range.first.empty() || !is_less(nodes_[first].key, range.first)) &&
                   (range.end.empty() || is_less(nodes_.back().key, range.end));
  for (size_t i = first + 1; i < nodes_.size(); ++i) {
    is_sorted &= is_less(nodes_[i - 1].key, nodes_[i].key);
  }
  expect(is_sorted, "keys are out of order");
}

void Page::read_nodes(const PageHeader& header, size_t key_size) {
  expect(sizeof(header) <= header.lower && header.lower <= header.upper && header.lower % 2 == 0,
         kMalformed);
  const bool is_branch = header.kind == PageKind::Branch;
  nodes_.resize((header.lower - sizeof(header)) / 2);
  // Nodes start at even offsets. By half of that, each one's length.
  std::vector<uint16_t> lengths(bytes_.size() / 2);
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const size_t offset = load<uint16_t>(bytes_, sizeof(header) + 2 * i);
    const auto stored = load<NodeHeader>(bytes_, offset);
    size_t end = offset + sizeof(stored) + stored.key_size;
    Node& node = nodes_[i];
    if (is_branch) {
      node.page = stored.size | uint64_t{stored.flags} << 32;
    } else if (stored.flags == NodeHeader::kOverflows) {
      node.page = load<uint64_t>(bytes_, end);
      node.value_size = stored.size;
      end += sizeof(node.page);
    } else {
      node.value_size = stored.size;
      end += stored.size;
    }
    expect(offset % 2 == 0 && end <= bytes_.size() &&
               (stored.key_size == key_size || (is_branch && i == 0)) &&
               (node.page != 0 || (!is_branch && stored.flags == 0)),
           kMalformed);
    node.key = {bytes_.data() + offset + sizeof(stored), stored.key_size};
    lengths[offset / 2] = static_cast<uint16_t>(end + end % 2 - offset);
  }

  // LMDB moves nodes by their lengths, so they must lie back to back.
  size_t offset = header.upper;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    expect(offset < bytes_.size() && lengths[offset / 2] != 0, kMalformed);
    offset += lengths[offset / 2];
  }
  expect(offset == bytes_.size(), kMalformed);
}

size_t Page::locate(Bytes key) const {
  const auto is_before = [&](const Node& node) { return !is_less(key, node.key); };
  return std::partition_point(nodes_.begin() + 1, nodes_.end(), is_before) - nodes_.begin() - 1;
}

KeyRange Page::range_of(size_t position) const {
  return {.first = position > 0 ? nodes_[position].key : range_.first,
          .end = position + 1 < nodes_.size() ? nodes_[position + 1].key : range_.end};
}

bool Page::is_less(Bytes a, Bytes b) const {
  return tree_ == TreeKind::FreePages ? load<uint64_t>(a) < load<uint64_t>(b)
                                      : std::memcmp(a.data(), b.data(), a.size()) < 0;
}

}  // namespace stoker::kernels::jpeg::lmdb

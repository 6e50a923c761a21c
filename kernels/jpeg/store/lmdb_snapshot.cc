#include <stoker/kernels/jpeg/store/lmdb_snapshot.h>

#include <sys/stat.h>

#include <algorithm>
#include <bit>

namespace stoker::kernels::jpeg::lmdb {
namespace {

constexpr uint32_t kMagic = 0xBEEFC0DE;
constexpr uint32_t kDataVersion = 1;
constexpr uint16_t kIntegerKeys = 0x08;
constexpr uint16_t kNoSubdirectory = 0x4000;
constexpr uint64_t kMetaPages = 2;
constexpr uint64_t kNoRoot = ~uint64_t{0};

// Far above what a sound file has, and low enough that no arithmetic overflows.
constexpr uint64_t kMaxCount = uint64_t{1} << 46;
constexpr int kMaxDepth = 16;
constexpr uint32_t kMaxValueSize = 64 << 20;

constexpr std::string_view kCutShort = "the file is cut short";
constexpr std::string_view kBadHeader = "its header is malformed";
constexpr std::string_view kBadLink = "a link leads to the wrong page";
constexpr std::string_view kBadFreeList = "its list of free pages is malformed";

}  // namespace

Snapshot::Snapshot(const std::filesystem::path& path) : file_(path, O_RDONLY) {
  if (exists()) {
    meta_ = read_meta();
  }
}

uint64_t Snapshot::file_size() const {
  struct stat status = {};
  check_system(!exists() || fstat(file_.number(), &status) == 0);
  return status.st_size;
}

std::optional<Value> Snapshot::find(const Key& key) const {
  std::optional<Value> result;
  const auto found = [&](Bytes /*key*/, Value&& value) { result = std::move(value); };
  if (exists()) {
    search({TreeKind::Records, key, found});
  }
  return result;
}

void Snapshot::check_for_writing(std::span<const Key> keys) const {
  std::vector<uint64_t> used;
  const std::vector<uint64_t> free = read_free_pages(used);
  const auto ignore = [](Bytes /*key*/, const Value& /*value*/) {};
  for (const Key& key : keys) {
    search({TreeKind::Records, key, ignore, &used});
  }
  const auto is_free = [&](uint64_t page) { return std::ranges::binary_search(free, page); };
  expect(std::ranges::none_of(used, is_free), kBadFreeList);
  // LMDB may leave free pages at the end unwritten.
  for (uint64_t page = file_size() / page_size(); page <= meta_.last_page; ++page) {
    expect(is_free(page), kCutShort);
  }
}

void Snapshot::read(void* out, size_t size, uint64_t offset) const {
  expect(file_.read(out, size, offset) == size, kCutShort);
}

Snapshot::Meta Snapshot::read_meta() const {
  const auto read_at = [&](uint64_t offset) {
    struct {
      PageHeader header;
      Meta meta;
    } page{};
    read(&page, sizeof(page), offset);
    const Tree& free = page.meta.free_pages;
    expect(page.header.kind == PageKind::Meta && page.meta.magic == kMagic &&
               page.meta.version == kDataVersion && std::has_single_bit(free.page_size) &&
               free.page_size >= 4096 && free.page_size <= 32768 &&
               (free.flags & ~kNoSubdirectory) == kIntegerKeys && page.meta.records.flags == 0 &&
               page.meta.last_page >= kMetaPages - 1 && page.meta.last_page < kMaxCount &&
               page.meta.transaction < kMaxCount,
           kBadHeader);
    return page.meta;
  };
  // Transactions take turns at the first two pages.
  const Meta even = read_at(0);
  const Meta odd = read_at(even.free_pages.page_size);
  const bool is_odd = even.transaction < odd.transaction;
  const Meta& latest = is_odd ? odd : even;
  expect(even.free_pages.page_size == odd.free_pages.page_size &&
             (latest.transaction % 2 == 1) == is_odd,
         kBadHeader);
  return latest;
}

std::vector<uint8_t> Snapshot::read_pages(const Walk& walk, uint64_t number, PageKind kind,
                                          size_t size) const {
  expect(number >= kMetaPages && number <= meta_.last_page, kBadLink);
  std::vector<uint8_t> bytes(size);
  read(bytes.data(), size, number * page_size());
  const auto header = load<PageHeader>(bytes);
  const uint64_t count =
      kind == PageKind::Overflow ? header.lower | uint64_t{header.upper} << 16 : 1;
  expect(header.number == number && header.kind == kind && count * page_size() >= size &&
             count * page_size() <= 2 * kMaxValueSize && number + count - 1 <= meta_.last_page,
         kBadLink);
  for (uint64_t i = 0; walk.pages != nullptr && i < count; ++i) {
    walk.pages->push_back(number + i);
  }
  return bytes;
}

Value Snapshot::read_value(const Walk& walk, const Node& node) const {
  if (node.page == 0) {
    const uint8_t* start = node.key.data() + node.key.size();
    return {start, start + node.value_size};
  }
  expect(node.value_size <= kMaxValueSize, kBadLink);
  Value value =
      read_pages(walk, node.page, PageKind::Overflow, sizeof(PageHeader) + node.value_size);
  value.erase(value.begin(), value.begin() + sizeof(PageHeader));
  return value;
}

void Snapshot::search(const Walk& walk) const {
  const Tree& tree = walk.tree == TreeKind::Records ? meta_.records : meta_.free_pages;
  expect(tree.depth <= kMaxDepth && (tree.depth == 0) == (tree.root == kNoRoot), kBadHeader);
  if (tree.depth > 0) {
    descend(walk, tree.root, tree.depth, {});
  }
}

void Snapshot::descend(const Walk& walk, uint64_t number, int depth, const KeyRange& range) const {
  const PageKind kind = depth > 1 ? PageKind::Branch : PageKind::Leaf;
  const size_t key_size = walk.tree == TreeKind::Records ? sizeof(Key) : sizeof(uint64_t);
  const Page page(read_pages(walk, number, kind, page_size()), walk.tree, key_size, range);
  const size_t first = walk.key.empty() ? 0 : page.locate(walk.key);
  const size_t end = walk.key.empty() ? page.nodes().size() : first + 1;
  for (size_t position = first; position < end; ++position) {
    const Node& node = page.nodes()[position];
    if (kind == PageKind::Branch) {
      descend(walk, node.page, depth - 1, page.range_of(position));
    } else if (walk.key.empty() || std::ranges::equal(node.key, walk.key)) {
      walk.found(node.key, read_value(walk, node));
    }
  }
}

std::vector<uint64_t> Snapshot::read_free_pages(std::vector<uint64_t>& used) const {
  std::vector<uint64_t> free;
  // A value is a count, and then that many pages in descending order.
  const auto add = [&](Bytes key, const Value& list) {
    const auto transaction = load<uint64_t>(key);
    expect(transaction > 0 && transaction <= meta_.transaction, kBadFreeList);
    uint64_t previous = meta_.last_page + 1;
    for (uint64_t i = 0; i < load<uint64_t>(list); ++i) {
      const auto page = load<uint64_t>(list, (i + 1) * sizeof(uint64_t));
      expect(page >= kMetaPages && page < previous, kBadFreeList);
      free.push_back(page);
      previous = page;
    }
  };
  search({TreeKind::FreePages, {}, add, &used});
  std::ranges::sort(free);
  expect(std::ranges::adjacent_find(free) == free.end(), kBadFreeList);
  return free;
}

}  // namespace stoker::kernels::jpeg::lmdb

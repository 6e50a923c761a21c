#include <stoker/operators/readers/shards/tar_scan.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/shards/tar.h>

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

namespace stoker::operators {
namespace {

// More than this from one member to the next is a hole, as in a download that was given its space
// beforehand. libarchive allows extended headers of up to 1 MiB.
constexpr int64_t kLongestHeaders = (int64_t{1} << 20) + 64 * kTarBlock;
constexpr int kMostLinkHops = 8;

/// In any other locale libarchive recodes and normalizes names.
class PlainLocale {
 public:
  PlainLocale() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), outer_(uselocale(plain_)) {}
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() {
    uselocale(outer_);
    freelocale(plain_);
  }

 private:
  locale_t plain_;
  locale_t outer_;
};

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

std::string normal_path(const std::filesystem::path& path) { return path.lexically_normal(); }

class TarScan {
 public:
  TarScan(Scanner& scanner, ShardContents& contents) : scanner_(scanner), contents_(contents) {
    archive_read_support_format_tar(archive_.get());
    // Otherwise what follows the first of several joined archives would be lost.
    archive_read_set_format_option(archive_.get(), "tar", "read_concatenated_archives", "1");
  }

  void run() {
    try {
      const int status = archive_read_open2(archive_.get(), this, nullptr, read, skip, nullptr);
      for (bool goes_on = check(status); goes_on;) {
        goes_on = next_member();
      }
      note_doubts();
    } catch (const DataError&) {
      resolve_links();
      throw;
    }
    resolve_links();
  }

 private:
  struct FreeArchive {
    void operator()(archive* reader) const { archive_read_free(reader); }
  };

  /// No exception may pass through libarchive.
  template <class Work>
  int64_t guarded(const Work& work) noexcept {
    try {
      if (!thrown_) {
        return work();
      }
    } catch (...) {
      thrown_ = std::current_exception();
    }
    return ARCHIVE_FATAL;
  }

  static la_ssize_t read(archive* /*reader*/, void* state, const void** data) {
    TarScan& self = *static_cast<TarScan*>(state);
    return self.guarded([&] {
      if (self.scanner_.position() - self.headers_start_ > kLongestHeaders) {
        throw DataError("more than a megabyte of zeros or of headers follows byte ",
                        self.headers_start_, "; if it is a partial download, fetch it again");
      }
      const std::string_view bytes = self.scanner_.peek(kTarBlock).substr(0, kTarBlock);
      *data = bytes.data();
      self.has_met_end_ = bytes.size() < kTarBlock;
      self.zeros_ = bytes.find_first_not_of('\0') == std::string::npos
                        ? self.zeros_ + std::ssize(bytes)
                        : self.end_zeros();
      return self.scanner_.skip(std::ssize(bytes));
    });
  }

  static la_int64_t skip(archive* /*reader*/, void* state, la_int64_t count) {
    TarScan& self = *static_cast<TarScan*>(state);
    const int64_t skipped = self.guarded([&] { return self.scanner_.skip(count); });
    self.headers_start_ = self.scanner_.position();
    return std::max<int64_t>(skipped, 0);
  }

  /// Zeros between members end one of several archives that were joined.
  int64_t end_zeros() {
    has_new_archive_ = has_new_archive_ || zeros_ > 0;
    return 0;
  }

  void note_doubts() {
    // Archivers pad to a multiple of 10 KiB.
    constexpr int64_t kUsualPadding = 22 * kTarBlock;
    if (zeros_ == 0 || zeros_ > kUsualPadding) {
      contents_.doubt =
          concat(zeros_ == 0 ? "has no end marker" : concat("ends in ", zeros_, " zeros"),
                 ". If it is a partial download, samples are missing: fetch it again");
    }
  }

  /// Whether the scan can go on after a call that returned `status`.
  bool check(int status, const std::string& member = "") {
    if (thrown_) {
      std::rethrow_exception(thrown_);
    }
    if (status != ARCHIVE_FATAL && status != ARCHIVE_FAILED) {
      return status != ARCHIVE_EOF;
    }
    if (has_met_end_) {
      contents_.add_truncation(position(), member.empty() ? "a header" : excerpt(member));
    } else {
      contents_.add_fault(position(), concat("the archive is corrupt at byte ", position(), " (",
                                             text_or_empty(archive_error_string(archive_.get())),
                                             "), and what follows is lost; fetch it again"));
    }
    add_name("");
    if (!member.empty()) {
      contents_.entries.push_back(contents_.entries.back());
      add_name(member);
    }
    return false;
  }

  int64_t position() const { return archive_filter_bytes(archive_.get(), 0); }
  void add_name(const std::string& name) { contents_.names.append(name).push_back('\0'); }

  bool next_member() {
    archive_entry* entry = nullptr;
    headers_start_ = scanner_.position();
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (!check(status)) {
      return false;
    }
    // After a bad header, libarchive tries each block in turn.
    const bool is_bad = status == ARCHIVE_RETRY || archive_entry_pathname(entry) == nullptr;
    if (!std::exchange(is_lost_, is_bad) && is_bad) {
      contents_.add_fault(position(), concat("the header at byte ", position() - kTarBlock,
                                             " is corrupt; fetch the file again"));
      add_name("");
    }
    if (std::exchange(has_new_archive_, false) && !is_lost_) {
      contents_.entries.push_back({position(), 0});
      add_name("");
    }
    return is_lost_ || add_member(entry);
  }

  bool add_member(archive_entry* entry) {
    const std::string name = text_or_empty(archive_entry_pathname(entry));
    const ByteSpan data{position(), archive_entry_size(entry)};
    if (!check(archive_read_data_skip(archive_.get()), name)) {
      return false;
    }
    if (const char* const target = archive_entry_hardlink(entry); target && data.size == 0) {
      links_[contents_.entries.size()] = normal_path(target);
    } else if (archive_entry_filetype(entry) == AE_IFLNK) {
      links_.emplace(contents_.entries.size(),
                     normal_path(std::filesystem::path(name).parent_path() /
                                 text_or_empty(archive_entry_symlink(entry))));
    } else if (archive_entry_filetype(entry) != AE_IFREG && target == nullptr) {
      return true;
    }
    if (archive_entry_sparse_count(entry) > 0 || data.size < 0 ||
        data.size > position() - data.offset) {
      contents_.add_fault(data.offset, concat(excerpt(name),
                                              " is stored as a sparse file; pack the "
                                              "archive again without --sparse"));
    } else {
      contents_.entries.push_back(data);
    }
    add_name(name);
    return true;
  }

  void resolve_links() {
    if (links_.empty()) {
      return;
    }
    const std::vector<std::string_view> names = split_text(contents_.names, '\0');
    std::set<std::pair<std::string, size_t>> numbers;
    for (size_t number = 0; number < contents_.entries.size(); ++number) {
      numbers.emplace(normal_path(names[number]), number);
    }
    // A name may come again. A link means the latest before it, or else the first after.
    const auto follow = [&](size_t link) {
      const std::string& name = links_.at(link);
      const auto after = numbers.lower_bound({name, link});
      const auto found =
          after != numbers.begin() && std::prev(after)->first == name ? std::prev(after) : after;
      return found != numbers.end() && found->first == name ? found->second : link;
    };
    for (const auto& [number, first_target] : links_) {
      size_t target = number;
      for (int hop = 0; hop < kMostLinkHops && links_.contains(target); ++hop) {
        target = follow(target);
      }
      if (!links_.contains(target)) {
        contents_.entries[number] = contents_.entries[target];
      } else {
        contents_.faults.push_back(concat(excerpt(names[number]), " is a link to ",
                                          excerpt(first_target),
                                          ", which the archive does not hold; pack it again with "
                                          "`tar --dereference`"));
        contents_.entries[number].size = -std::ssize(contents_.faults);
      }
    }
  }

  Scanner& scanner_;
  ShardContents& contents_;
  const PlainLocale locale_;
  const std::unique_ptr<archive, FreeArchive> archive_{archive_read_new()};
  std::exception_ptr thrown_;
  int64_t headers_start_ = 0;
  bool has_met_end_ = false;
  bool is_lost_ = false;
  bool has_new_archive_ = false;
  /// Read since the last block that was not all zeros.
  int64_t zeros_ = 0;
  /// By entry, the name of what it stands for.
  std::map<size_t, std::string> links_;
};

}  // namespace

void scan_tar(Scanner& scanner, ShardContents& contents) { TarScan(scanner, contents).run(); }

}  // namespace stoker::operators

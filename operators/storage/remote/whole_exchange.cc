#include <stoker/core/accidents.h>
#include <stoker/core/strings.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/exchanges.h>
#include <stoker/operators/storage/remote/io_thread.h>

namespace stoker::operators {
namespace {

constexpr int64_t kMaxPageBytes = int64_t{512} << 20;
// Beyond this, memory is taken only for bytes that have come.
constexpr int64_t kMostReserved = int64_t{256} << 20;

/// Gets all of an answer. Each try starts afresh, so that two versions are never spliced.
class WholeExchange final : public Exchange {
 public:
  enum class Kind { File, Page };

  WholeExchange(RemoteTarget target, Recipient recipient, Kind kind)
      : Exchange(std::move(target), std::move(recipient)), kind_(kind) {}

 private:
  void prepare(HttpRequest& /*request*/) override { bytes_.clear(); }

  bool begin() override {
    const std::optional<ContentRange>& range = head().range;
    const bool is_part =
        range ? range->first > 0 || range->end != range->total : head().status > 203;
    if (is_part) {
      throw FaultyAnswer("the server answered with a part of it, though all was asked for");
    }
    const std::optional<int64_t> declared = is_decoded() ? std::nullopt : head().length();
    limit_ = kind_ == Kind::Page ? kMaxPageBytes : declared ? kMaxSampleBytes : kMaxUndeclaredBytes;
    if (declared > limit_) {
      throw DataError(target().failure, "it has ", *declared, " bytes, more than the limit of ",
                      limit_);
    }
    bytes_.reserve(std::min(declared.value_or(0), kMostReserved));
    return true;
  }

  bool receive(std::string_view bytes) override {
    if (std::ssize(bytes) > limit_ - std::ssize(bytes_)) {
      throw DataError(target().failure, "the server does not tell its size, which is more than ",
                      limit_, " bytes. Copy it to a local folder");
    }
    bytes_ += bytes;
    return true;
  }

  std::optional<Received> finish() override {
    const int64_t size = std::ssize(bytes_);
    if (head().range && !is_decoded() && head().range->end != size) {
      throw FaultyAnswer("the server sent ", size, " of its ", head().range->end, " bytes");
    }
    if (!is_whole(size)) {
      return std::nullopt;
    }
    if (kind_ == Kind::File) {
      check_content();
    }
    return Received{.bytes = std::move(bytes_),
                    .version = {size, head().stamp()},
                    .may_be_cached = may_be_cached() && head().length().has_value()};
  }

  void check_content() const {
    if (bytes_.empty()) {
      throw DataError(target().failure, "the file is empty; fetch it again or remove it");
    }
    const std::string name = lower_case(file_name_of(target().url));
    const bool may_be_page = target().s3 || name.ends_with("html") || name.ends_with(".htm");
    if (head().is_html && !may_be_page &&
        (is_markup(bytes_of(bytes_), "<html") || is_markup(bytes_of(bytes_), "<!doctype html"))) {
      throw DataError(target().failure,
                      "the server sent an HTML page in its place. Check that the URL leads to the "
                      "file itself, and needs no login");
    }
  }

  const Kind kind_;
  int64_t limit_ = 0;
  std::string bytes_;
};

}  // namespace

void request_file(RemoteTarget target, Recipient recipient) {
  start_exchange(std::make_unique<WholeExchange>(std::move(target), std::move(recipient),
                                                 WholeExchange::Kind::File));
}

void request_page(RemoteTarget target, Recipient recipient) {
  start_exchange(std::make_unique<WholeExchange>(std::move(target), std::move(recipient),
                                                 WholeExchange::Kind::Page));
}

}  // namespace stoker::operators

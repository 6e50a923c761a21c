#include <stoker/operators/storage/remote/exchanges.h>
#include <stoker/operators/storage/remote/io_thread.h>

namespace stoker::operators {
namespace {

/// Finds a file's size and stamp in the cheapest way that the server allows.
class VersionExchange final : public Exchange {
 public:
  using Exchange::Exchange;

 private:
  enum class Way { Head, OneByte, Counting };

  void prepare(HttpRequest& request) override {
    request.is_head = way_ == Way::Head;
    request.range = way_ == Way::OneByte ? "0-0" : "";
    count_ = 0;
  }

  bool begin() override {
    // Reading a short body to its end keeps the connection.
    return way_ == Way::Head || (way_ == Way::Counting && !declared_size()) || head().length() == 1;
  }

  bool receive(std::string_view bytes) override {
    count_ += std::ssize(bytes);
    if (count_ > kMaxUndeclaredBytes) {
      throw DataError(target().failure, "the server does not tell its size, which is more than ",
                      kMaxUndeclaredBytes, " bytes. Copy it to a local folder");
    }
    return true;
  }

  std::optional<Received> finish() override {
    std::optional<int64_t> size = declared_size();
    if (way_ == Way::Head && size == 0) {
      size.reset();  // Some servers give the length of the body that they leave out.
    }
    if (!size && way_ != Way::Counting) {
      way_ = way_ == Way::Head ? Way::OneByte : Way::Counting;
      return std::nullopt;
    }
    if (!size && head().status > 203) {
      throw FaultyAnswer("the server answered with a part of it, though all was asked for");
    }
    if (!size && !is_whole(count_)) {
      return std::nullopt;
    }
    return Received{.version = {size.value_or(count_), head().stamp()},
                    .may_be_cached = may_be_cached()};
  }

  // A URL that is signed for GET refuses HEAD, and only a GET's refusal has a body that says why.
  bool fall_back() override {
    const bool was_head = way_ == Way::Head;
    way_ = was_head ? Way::OneByte : way_;
    return was_head;
  }

  std::optional<int64_t> declared_size() const {
    if (is_decoded() || head().status == 416) {
      return std::nullopt;
    }
    if (head().range) {
      return head().range->total;
    }
    return head().status == 206 ? std::nullopt : head().length();
  }

  Way way_ = Way::Head;
  int64_t count_ = 0;
};

}  // namespace

void request_version(RemoteTarget target, Recipient recipient) {
  start_exchange(std::make_unique<VersionExchange>(std::move(target), std::move(recipient)));
}

}  // namespace stoker::operators

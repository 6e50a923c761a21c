#pragma once

#include <stoker/operators/storage/remote/exchange.h>

#include <curl/curl.h>

namespace stoker::operators {

/// One request of an exchange, as a handle of libcurl's that passes the answer on to it.
class CurlTransfer {
 public:
  using Clock = std::chrono::steady_clock;

  /// Takes the exchange's next request. The exchange must outlive this.
  explicit CurlTransfer(Exchange& exchange);
  CurlTransfer(const CurlTransfer&) = delete;
  CurlTransfer& operator=(const CurlTransfer&) = delete;

  CURL* handle() const { return handle_.get(); }

  /// Whether it has brought next to nothing for as long as the settings allow.
  bool is_stalled(Clock::time_point now) const;

  HttpEnding ending(CURLcode code) const;

 private:
  static size_t take_header(char* line, size_t, size_t size, void* self) noexcept;
  static size_t take_bytes(char* bytes, size_t, size_t size, void* self) noexcept;

  template <class Value>
  void set(CURLoption option, Value value);
  void set_request(const HttpRequest& request);
  void set_credentials(const HttpRequest& request);
  void set_certificates(const RemoteSettings& settings);

  Exchange& exchange_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_;
  HttpHead head_;
  bool has_head_ = false;
  bool was_stopped_ = false;
  Clock::time_point last_progress_ = Clock::now();
  size_t bytes_since_progress_ = 0;
};

}  // namespace stoker::operators

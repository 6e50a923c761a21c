#pragma once

#include <curl/curl.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <vector>

namespace stoker::operators {

/// Hold this to call anything of libcurl's that may reach the TLS library. `fork` waits for it, so
/// that a child inherits none of that library's locks. The first call initializes libcurl.
std::unique_lock<std::mutex> lock_curl();

/// libcurl's multi interface over epoll, so that a step costs nothing for transfers that are idle.
/// Only `wake` may be called from a second thread.
class CurlMulti {
 public:
  struct Ended {
    CURL* handle;
    CURLcode code;
  };

  /// Throws `Error` if there are no descriptors left.
  CurlMulti();
  CurlMulti(const CurlMulti&) = delete;
  CurlMulti& operator=(const CurlMulti&) = delete;
  ~CurlMulti();

  /// Idle connections count too, and are closed to make room.
  void limit_connections(int count);
  void add(CURL* handle);
  void remove(CURL* handle);

  /// Waits at most `longest` for something to do, and does it.
  std::vector<Ended> step(std::chrono::milliseconds longest);
  /// Ends the current or next wait.
  void wake() const;

 private:
  using Clock = std::chrono::steady_clock;

  static int watch_socket(CURL*, curl_socket_t socket, int what, void* self, void*);
  static int set_timer(CURLM*, long milliseconds, void* self);
  void close_all();

  int epoll_ = -1;
  int wakeup_ = -1;
  CURLM* multi_ = nullptr;
  std::optional<Clock::time_point> timer_;
};

}  // namespace stoker::operators

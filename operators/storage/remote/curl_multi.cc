#include <stoker/operators/storage/remote/curl_multi.h>

#include <stoker/core/error.h>

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace stoker::operators {
namespace {

constexpr int kEventsPerStep = 64;

std::mutex curl_mutex;
bool is_curl_initialized = false;

// Registered on loading, since a fork may come at any moment of the first use.
[[maybe_unused]] const int curl_fork_handlers = pthread_atfork(
    [] { curl_mutex.lock(); }, [] { curl_mutex.unlock(); }, [] { curl_mutex.unlock(); });

}  // namespace

std::unique_lock<std::mutex> lock_curl() {
  std::unique_lock lock(curl_mutex);
  if (!is_curl_initialized) {
    if (const CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
      throw Error("libcurl cannot start: ", curl_easy_strerror(code));
    }
    is_curl_initialized = true;
  }
  return lock;
}

CurlMulti::CurlMulti() {
  const auto lock = lock_curl();
  multi_ = curl_multi_init();
  epoll_ = epoll_create1(EPOLL_CLOEXEC);
  wakeup_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  epoll_event event = {EPOLLIN, {.fd = wakeup_}};
  if (multi_ == nullptr || epoll_ < 0 || wakeup_ < 0 ||
      epoll_ctl(epoll_, EPOLL_CTL_ADD, wakeup_, &event) != 0) {
    const int code = errno;
    close_all();
    throw Error("libcurl cannot start: ", std::generic_category().message(code));
  }
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, watch_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, set_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

CurlMulti::~CurlMulti() {
  const std::lock_guard lock(curl_mutex);
  close_all();
}

void CurlMulti::close_all() {
  curl_multi_cleanup(multi_);
  for (const int descriptor : {epoll_, wakeup_}) {
    if (descriptor >= 0) {
      close(descriptor);
    }
  }
}

void CurlMulti::limit_connections(int count) {
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, long{count});
  curl_multi_setopt(multi_, CURLMOPT_MAX_TOTAL_CONNECTIONS, long{count});
}

void CurlMulti::add(CURL* handle) {
  const std::lock_guard lock(curl_mutex);
  if (const CURLMcode code = curl_multi_add_handle(multi_, handle); code != CURLM_OK) {
    throw Error("libcurl cannot start a request: ", curl_multi_strerror(code));
  }
}

void CurlMulti::remove(CURL* handle) {
  const std::lock_guard lock(curl_mutex);
  curl_multi_remove_handle(multi_, handle);
}

std::vector<CurlMulti::Ended> CurlMulti::step(std::chrono::milliseconds longest) {
  if (timer_) {
    longest =
        std::min(longest, std::chrono::ceil<std::chrono::milliseconds>(*timer_ - Clock::now()));
  }
  epoll_event events[kEventsPerStep];
  const int count =
      epoll_wait(epoll_, events, kEventsPerStep, std::max(static_cast<int>(longest.count()), 0));

  const std::lock_guard lock(curl_mutex);
  int running = 0;
  for (const epoll_event& event : std::span(events, std::max(count, 0))) {
    if (event.data.fd == wakeup_) {
      eventfd_t ignored = 0;
      eventfd_read(wakeup_, &ignored);
      continue;
    }
    // After a hang-up there may still be bytes to read, and reading shows any error.
    const int ready = ((event.events & ~uint32_t{EPOLLOUT}) != 0 ? CURL_CSELECT_IN : 0) |
                      ((event.events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0);
    curl_multi_socket_action(multi_, event.data.fd, ready, &running);
  }
  if (timer_ && *timer_ <= Clock::now()) {
    // Some versions set no new timer if they find that this one came early.
    timer_ = Clock::now() + std::chrono::milliseconds(100);
    curl_multi_socket_action(multi_, CURL_SOCKET_TIMEOUT, 0, &running);
    if (running == 0) {
      timer_.reset();
    }
  }
  std::vector<Ended> ended;
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi_, &left)) {
    if (message->msg == CURLMSG_DONE) {
      ended.push_back({message->easy_handle, message->data.result});
    }
  }
  return ended;
}

void CurlMulti::wake() const { eventfd_write(wakeup_, 1); }

int CurlMulti::watch_socket(CURL* /*handle*/, curl_socket_t socket, int what, void* self,
                            void* /*socket_data*/) {
  const int epoll = static_cast<CurlMulti*>(self)->epoll_;
  epoll_event event = {0, {.fd = socket}};
  if (what == CURL_POLL_REMOVE) {
    epoll_ctl(epoll, EPOLL_CTL_DEL, socket, &event);
    return 0;
  }
  event.events = ((what & CURL_POLL_IN) != 0 ? uint32_t{EPOLLIN} : 0) |
                 ((what & CURL_POLL_OUT) != 0 ? uint32_t{EPOLLOUT} : 0);
  // A socket that cannot be watched makes its request time out.
  if (epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event) != 0) {
    epoll_ctl(epoll, EPOLL_CTL_MOD, socket, &event);
  }
  return 0;
}

int CurlMulti::set_timer(CURLM* /*multi*/, long milliseconds, void* self) {
  std::optional<Clock::time_point>& timer = static_cast<CurlMulti*>(self)->timer_;
  timer.reset();
  if (milliseconds >= 0) {
    timer = Clock::now() + std::chrono::milliseconds(milliseconds);
  }
  return 0;
}

}  // namespace stoker::operators

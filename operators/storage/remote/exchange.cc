#include <stoker/operators/storage/remote/exchange.h>

#include <stoker/core/hash.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/refusal.h>
#include <stoker/operators/storage/remote/url.h>

#include <curl/curl.h>

#include <algorithm>
#include <utility>

namespace stoker::operators {
namespace {

constexpr int kMostRedirects = 10;
constexpr int kMostTimeouts = 4;
constexpr size_t kLongestRefusal = size_t{16} << 10;
constexpr std::chrono::milliseconds kNoPause{0};
constexpr std::chrono::milliseconds kFirstPause{100};
constexpr std::chrono::milliseconds kLongestPause{20'000};
constexpr int64_t kLongestRetryAfter = 120;

/// Servers tend to label such a file's own compression as an encoding.
bool has_gzip_name(std::string_view url) {
  const std::string_view name = public_name(url);
  return name.ends_with(".gz") || name.ends_with(".tgz");
}

/// Whether a password for `original` may go to `url`: the same server, or its secure port.
bool keeps_trust(const std::string& original, const std::string& url) {
  const std::optional<UrlParts> from = split_url(original);
  const std::optional<UrlParts> to = split_url(url);
  return from && to &&
         (to->has_origin_of(*from) ||
          (to->host == from->host && to->scheme == "https" && to->port == "443"));
}

}  // namespace

Exchange::Exchange(RemoteTarget target, Recipient recipient)
    : target_(std::move(target)), recipient_(std::move(recipient)) {}

HttpRequest Exchange::next_request() {
  HttpRequest request;
  // A redirect holds for one request, since it may be signed for one method or for a short time.
  if (!redirect_url_.empty()) {
    request.url = std::exchange(redirect_url_, {});
    region_.clear();
    if (!target_.s3 && keeps_trust(target_.url, request.url)) {
      request.netrc_file = target_.settings.netrc_file;
    }
  } else if (target_.s3) {
    region_ = s3_region(*target_.s3);
    request = s3_request(*target_.s3);
  } else {
    request.url = target_.url;
    request.netrc_file = target_.settings.netrc_file;
  }
  // An object's bytes are those that were stored, whatever its metadata say.
  request.decodes = target_.s3 ? target_.s3->key.empty() : !has_gzip_name(target_.url);
  prepare(request);

  url_ = request.url;
  decodes_ = request.decodes;
  was_stopped_ = false;
  head_ = {};
  refusal_body_.clear();
  thrown_ = nullptr;
  return request;
}

bool Exchange::has_content() const {
  return head_.status == 200 || head_.status == 203 || head_.status == 206 || head_.status == 416;
}

bool Exchange::take_head(const HttpHead& head) noexcept {
  try {
    head_ = head;
    was_stopped_ = has_content() && !begin();
  } catch (...) {
    thrown_ = std::current_exception();
  }
  return !was_stopped_ && !thrown_;
}

bool Exchange::take_body(std::string_view bytes) noexcept {
  try {
    if (has_content()) {
      was_stopped_ = !receive(bytes);
    } else {
      refusal_body_ += bytes;
      was_stopped_ = refusal_body_.size() > kLongestRefusal;
    }
  } catch (...) {
    thrown_ = std::current_exception();
  }
  return !was_stopped_ && !thrown_;
}

std::optional<std::chrono::milliseconds> Exchange::conclude(const HttpEnding& ending) {
  std::optional<Received> result;
  try {
    try {
      if (const auto pause = judge(ending, result)) {
        return pause;
      }
    } catch (const FaultyAnswer& fault) {
      return back_off(fault.what(), ending);
    } catch (const std::bad_alloc&) {
      throw OutOfMemoryError(target_.failure, "there is not enough memory to hold it");
    }
  } catch (...) {
    fail(std::current_exception());
    return std::nullopt;
  }
  result->url = std::move(url_);
  recipient_.succeed(std::move(*result));
  return std::nullopt;
}

std::optional<std::chrono::milliseconds> Exchange::judge(const HttpEnding& ending,
                                                         std::optional<Received>& result) {
  if (thrown_) {
    std::rethrow_exception(thrown_);
  }
  if (head_.status != 0 && !has_content()) {
    return judge_refusal(ending);
  }
  redirects_ = 0;
  if (ending.kind == HttpEnding::Kind::Hopeless) {
    throw Error(target_.failure, ending.cause);
  }
  if (ending.kind != HttpEnding::Kind::Complete) {
    const bool is_free = fall_back() && ending.kind == HttpEnding::Kind::Broken;
    return is_free ? kNoPause : back_off(ending.cause, ending);
  }
  result = finish();
  return result ? std::nullopt : std::optional(kNoPause);
}

std::chrono::milliseconds Exchange::judge_refusal(const HttpEnding& ending) {
  if (!region_.empty() && redirects_ < kMostRedirects &&
      learn_s3_region(*target_.s3, region_, head_, refusal_body_)) {
    ++redirects_;
    return kNoPause;
  }
  if (head_.status / 100 == 3 && !ending.redirect_url.empty()) {
    redirect(ending.redirect_url);
    return kNoPause;
  }
  redirects_ = 0;
  const Refusal refusal = {head_.status, s3_error_code(refusal_body_)};
  const bool has_other_way = fall_back();
  if (refusal.is_temporary()) {
    return back_off(to_string(refusal), ending);
  }
  if (!has_other_way) {
    throw_refusal(target_, refusal);
  }
  return kNoPause;
}

void Exchange::redirect(const std::string& url) {
  if (++redirects_ > kMostRedirects) {
    throw Error(target_.failure, "the server redirects it more than ", kMostRedirects,
                " times. If it wants a login, use a URL that needs none");
  }
  redirect_url_ = escape_url(url);
  if (!split_url(redirect_url_)) {
    throw Error(target_.failure,
                "the server redirects it to something that is not an http:// or https:// URL");
  }
}

std::chrono::milliseconds Exchange::back_off(std::string_view cause, const HttpEnding& ending) {
  const bool is_timeout = ending.kind == HttpEnding::Kind::TimedOut;
  timeouts_ += is_timeout ? 1 : 0;
  if (++failures_ > target_.settings.retries || timeouts_ >= kMostTimeouts) {
    throw Error(target_.failure, cause, " (", failures_, failures_ == 1 ? " try" : " tries",
                "). Check the server and the network, or raise ",
                is_timeout ? "STOKER_REMOTE_TIMEOUT" : "STOKER_REMOTE_RETRIES");
  }
  redirects_ = 0;
  const std::chrono::milliseconds longest =
      std::min(kFirstPause * (1 << std::min(failures_ - 1, 16)), kLongestPause);
  // Requests that failed together must not come back together.
  const uint64_t noise = scramble(std::chrono::steady_clock::now().time_since_epoch().count());
  const std::chrono::milliseconds jitter(noise % (longest.count() / 2));
  const std::chrono::seconds asked(
      std::clamp<int64_t>(ending.retry_after_seconds, 0, kLongestRetryAfter));
  return asked + longest - jitter;
}

bool Exchange::may_be_cached() const {
  if (head_.forbids_storing || is_decoded() || head_.stamp() == 0) {
    return false;
  }
  // A file written in this very second may be written again under the same time.
  return !head_.etag.empty() || curl_getdate(head_.date.c_str(), nullptr) >
                                    curl_getdate(head_.last_modified.c_str(), nullptr) + 1;
}

bool Exchange::is_whole(int64_t size) {
  if (head_.marks_its_end()) {
    return true;
  }
  const std::optional<int64_t> earlier = std::exchange(unmarked_size_, size);
  if (earlier && *earlier != size) {
    throw FaultyAnswer("the server gives no length, and sent ", *earlier, " bytes but then ", size);
  }
  return earlier.has_value();
}

}  // namespace stoker::operators

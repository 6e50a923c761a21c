#pragma once

#include <stoker/core/error.h>
#include <stoker/operators/storage/remote/recipient.h>
#include <stoker/operators/storage/remote/target.h>

namespace stoker::operators {

/// All the requests that it takes to get one thing from a server. This class deals with redirects,
/// refusals and retries, and a subclass with the answers that bring something. Neither does I/O.
class Exchange {
 public:
  Exchange(RemoteTarget target, Recipient recipient);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  const RemoteTarget& target() const { return target_; }
  bool is_wanted() const { return !recipient_.owner.expired(); }

  // For each request these are called in this order. The two in the middle return whether more of
  // the body is wanted.

  HttpRequest next_request();
  bool take_head(const HttpHead& head) noexcept;
  bool take_body(std::string_view bytes) noexcept;
  /// The pause before the next request, or nothing once the recipient has been told the result.
  std::optional<std::chrono::milliseconds> conclude(const HttpEnding& ending);

  void fail(std::exception_ptr error) const { recipient_.fail(std::move(error)); }

 protected:
  /// Thrown for an answer that makes no sense, so that the request is made again.
  class FaultyAnswer : public Error {
   public:
    using Error::Error;
  };

  /// Adds the method and range.
  virtual void prepare(HttpRequest& request) = 0;
  /// For the status 200, 203, 206 or 416. Like `receive`, it returns whether more is wanted.
  virtual bool begin() = 0;
  virtual bool receive(std::string_view bytes) = 0;
  /// The answer has ended or was stopped. Without a result, the next request follows at once.
  virtual std::optional<Received> finish() = 0;
  /// A request has failed. Returns whether to ask in another way before believing it.
  virtual bool fall_back() { return false; }

  const HttpHead& head() const { return head_; }
  /// Whether what `receive` gets differs from what the server counts.
  bool is_decoded() const { return decodes_ && head_.is_compressed; }
  bool was_stopped() const { return was_stopped_; }
  bool may_be_cached() const;
  /// Whether a body of this size is all of the file. If an answer does not mark its end, that takes
  /// a second one of the same size.
  bool is_whole(int64_t size);
  /// Earlier failures no longer count.
  void note_progress() { failures_ = timeouts_ = 0; }

 private:
  bool has_content() const;
  std::optional<std::chrono::milliseconds> judge(const HttpEnding& ending,
                                                 std::optional<Received>& result);
  std::chrono::milliseconds judge_refusal(const HttpEnding& ending);
  void redirect(const std::string& url);
  std::chrono::milliseconds back_off(std::string_view cause, const HttpEnding& ending);

  const RemoteTarget target_;
  const Recipient recipient_;
  int failures_ = 0;
  int timeouts_ = 0;
  int redirects_ = 0;
  std::string redirect_url_;
  std::optional<int64_t> unmarked_size_;

  // Of the current request.
  std::string url_;
  std::string region_;
  bool decodes_ = false;
  bool was_stopped_ = false;
  HttpHead head_;
  std::string refusal_body_;
  std::exception_ptr thrown_;
};

}  // namespace stoker::operators

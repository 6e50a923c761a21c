#include <stoker/operators/storage/remote/recipient.h>

#include <stoker/core/interrupt.h>

namespace stoker::operators {

Recipient PendingAnswer::recipient() const {
  const std::weak_ptr<std::promise<Received>> weak = promise_;
  return {weak,
          [weak](Received received) {
            if (const auto promise = weak.lock()) {
              promise->set_value(std::move(received));
            }
          },
          [weak](const std::exception_ptr& error) {
            if (const auto promise = weak.lock()) {
              promise->set_exception(error);
            }
          }};
}

Received PendingAnswer::wait() {
  do {
    poll_interrupt();
  } while (future_.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
  return future_.get();
}

}  // namespace stoker::operators

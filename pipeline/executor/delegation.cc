#include <stoker/pipeline/executor/delegation.h>

namespace stoker {

void Delegation::post(int64_t batch, TensorList request, ExternalQueue::Continuation then) {
  auto hold = [this, batch, then = std::move(then)](ExternalAnswer answer) {
    const std::lock_guard lock(mutex_);
    if (batch < first_held_) {
      then(std::move(answer));
    } else {
      held_[batch] = [then, answer = std::move(answer)]() mutable { then(std::move(answer)); };
    }
  };
  requests_.begin_batch(batch);
  requests_.post(batch, /*stage=*/0, {.inputs = {std::move(request)}}, std::move(hold));
}

void Delegation::admit_before(int64_t batch) {
  const std::lock_guard lock(mutex_);
  first_held_ = batch;
  while (!held_.empty() && held_.begin()->first < first_held_) {
    held_.extract(held_.begin()).mapped()();
  }
}

void Delegation::cancel() {
  requests_.cancel();
  drop_answers();
}

void Delegation::close() {
  requests_.close();
  drop_answers();
}

void Delegation::drop_answers() {
  const std::lock_guard lock(mutex_);
  held_.clear();
}

}  // namespace stoker

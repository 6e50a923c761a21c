#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/loader.h>
#include <stoker/pipeline/order/checkpoint.h>

namespace stoker {
namespace {

EpochRule rule_for(LastBatch last_batch) {
  const Remainder kept = last_batch == LastBatch::Pad ? Remainder::Pad : Remainder::Partial;
  return {0, last_batch == LastBatch::Drop ? Remainder::Drop : kept, /*is_for_loader=*/true};
}

double in_seconds(std::chrono::duration<double> duration) { return duration.count(); }

}  // namespace

Loader::Loader(Pipeline& pipeline, LastBatch last_batch)
    : executor_(pipeline.executor()), last_batch_(last_batch) {
  require(!executor_.plan().readers.empty(),
          "a Loader counts epochs by a reader, but the pipeline's outputs use none");
  executor_.iterate_by_epoch(rule_for(last_batch));
  move_to(executor_.position().epoch);
}

int64_t Loader::size() const { return steps_left(*executor_.schedule(), position_at(epoch_, 0)); }

void Loader::set_epoch(int64_t epoch) {
  require(epoch >= 0 && epoch < kMaxEpoch, "the epoch must be from 0 to ", kMaxEpoch - 1,
          ", but is ", epoch);
  if (restored_epoch_ != epoch) {
    move_to(epoch);
  } else if (epoch != epoch_) {
    // The checkpoint was made inside this epoch's loop, after its last step.
    epoch_ = epoch;
    remaining_ = 0;
  }
}

void Loader::start_epoch() {
  if (has_begun_) {
    move_to(epoch_ + 1);
  }
  counted_until_.reset();
  executor_.prefetch();
}

bool Loader::wait(std::chrono::milliseconds patience) {
  if (remaining_ == 0) {
    return true;
  }
  const Clock::time_point start = Clock::now();
  counted_until_ = counted_until_.value_or(start);
  const bool is_ready = executor_.wait(patience);
  stats_.waiting_seconds += in_seconds(Clock::now() - start);
  return is_ready;
}

std::optional<Batch> Loader::next() {
  while (!wait(std::chrono::hours(1))) {
  }
  if (remaining_ == 0) {
    move_to(epoch_ + 1);
    return std::nullopt;
  }
  --remaining_;
  has_begun_ = true;
  restored_epoch_.reset();
  const Clock::time_point now = Clock::now();
  stats_.seconds += in_seconds(now - *std::exchange(counted_until_, now));
  if (failed_steps_++ == 0) {  // It counts as failed until `take` returns.
    failed_from_ = executor_.position().consumed;
  }
  Delivery delivery = executor_.take();
  failed_steps_ = 0;
  stats_ += delivery.stats;
  return std::move(delivery.batch);
}

Loader::Iterator Loader::begin() {
  start_epoch();
  return Iterator(*this);
}

std::string Loader::checkpoint() const {
  const SchedulePtr schedule = executor_.schedule();
  BatchPosition position = executor_.position();
  if (failed_steps_ > 0) {
    position = position_at(epoch_, failed_from_);
  } else if (position.epoch != epoch_) {
    position = position_at(epoch_, schedule->order(0).size());
  }
  return write_checkpoint(*schedule, position);
}

void Loader::restore(std::string_view checkpoint) {
  executor_.restore(checkpoint, rule_for(last_batch_));
  const BatchPosition position = executor_.position();
  if (position.consumed == executor_.schedule()->order(0).size()) {
    move_to(position.epoch + 1);
  } else {
    move_to(position.epoch, position.consumed);
  }
  restored_epoch_ = position.epoch;
}

void Loader::reset_stats() {
  stats_ = {};
  counted_until_.reset();
}

BatchPosition Loader::position_at(int64_t epoch, int64_t consumed) const {
  return {rule_for(last_batch_), epoch, consumed};
}

void Loader::move_to(int64_t epoch, int64_t consumed) {
  const BatchPosition position = position_at(epoch, consumed);
  executor_.seek(position);
  epoch_ = epoch;
  remaining_ = steps_left(*executor_.schedule(), position);
  has_begun_ = false;
  failed_steps_ = 0;
  restored_epoch_.reset();
  counted_until_.reset();
}

Loader::Iterator& Loader::Iterator::operator++() {
  batch_.reset();  // Its memory can be reused while this waits.
  batch_ = loader_->next();
  for (size_t output = 0; batch_ && output < batch_->fields.size(); ++output) {
    std::visit([](const auto& field) { field.wait(); }, batch_->fields[output]);
  }
  return *this;
}

}  // namespace stoker

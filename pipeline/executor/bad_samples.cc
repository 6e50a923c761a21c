#include <stoker/pipeline/executor/bad_samples.h>

#include <algorithm>

namespace stoker {
namespace {

constexpr int kMaxSubstitutes = 100;

/// A fed sample belongs with the one that was read beside it, and there is no other to be had.
bool can_substitute(const Plan& plan) { return !plan.readers.empty() && plan.feeds.empty(); }

void record(BatchState& batch, const std::vector<int>& bad) {
  for (const int sample : bad) {
    const BatchState::Member& member = batch.members[sample];
    // Padding and substitutes are recorded when their own turn comes.
    if (member.attempt == 0 && sample < batch.valid_count) {
      batch.bad_samples.push_back({member.identity.epoch, member.identity.index, *member.failure});
    }
  }
}

void substitute(BatchState& batch, int sample) {
  BatchState::Member& member = batch.members[sample];
  if (++member.attempt > kMaxSubstitutes) {
    throw DataError("a sample and ", kMaxSubstitutes, " substitutes for it were all bad, so check ",
                    "the dataset; the last: ", *member.failure);
  }
  member.failure.reset();
  member.jpeg_lookups = {};
  member.identity.index = batch.order.index(0, member.place, member.attempt);
}

/// Whether the samples of each of the stage's outputs can form one list.
bool are_alike(const BatchState& batch, const Plan::Stage& stage) {
  const auto differ = [](const Tensor& a, const Tensor& b) {
    return a.dtype() != b.dtype() || a.shape().rank() != b.shape().rank() ||
           a.layout() != b.layout();
  };
  return std::ranges::all_of(stage.exports, [&](int value) {
    const std::vector<int> made =
        batch.takers(batch.plan.steps[batch.plan.values[value].producer].branch);
    const auto tensor = [&](int sample) -> const Tensor& { return batch.samples[value][sample]; };
    return std::ranges::adjacent_find(made, differ, tensor) == made.end();
  });
}

}  // namespace

void check_policy_fits(const Plan& plan, OnError on_error) {
  require(on_error != OnError::Substitute || can_substitute(plan),
          "on_error=\"substitute\" reads another index, so every sample must come from a reader "
          "and none from an external_source; use \"skip\", or readers.dataset");
}

Recovery recover(BatchState& batch, size_t stage, OnError on_error) {
  std::vector<int>& bad = batch.pending;
  const int pending = static_cast<int>(bad.size());
  const bool was_partial =
      pending < batch.size() && pending < std::ssize(batch.samples_for(batch.plan.stages[stage]));
  std::erase_if(bad, [&](int sample) { return !batch.members[sample].failure; });
  if (bad.empty()) {
    if (!was_partial || are_alike(batch, batch.plan.stages[stage])) {
      return Recovery::None;
    }
    // A dataset's empty list takes its dtype from the samples that are read with it.
    batch.pending = batch.samples_for(batch.plan.stages[stage]);
    batch.forget_pending(batch.plan.stages[stage]);
    return Recovery::RedoPending;
  }
  const bool leaves_none = on_error == OnError::Skip && std::ssize(bad) == batch.size();
  if (on_error != OnError::Raise) {
    record(batch, bad);
  }
  if (on_error == OnError::Raise || (leaves_none && !can_substitute(batch.plan))) {
    throw DataError(*batch.members[bad.front()].failure);
  }
  if (leaves_none) {
    // A step cannot be left out, nor be empty, so it gets one sample of padding.
    batch.members.resize(1);
    batch.valid_count = 0;
    substitute(batch, 0);
    return Recovery::Restart;
  }
  if (on_error == OnError::Skip) {
    batch.remove(bad);
    return Recovery::None;
  }
  for (const int sample : bad) {
    substitute(batch, sample);
  }
  // What earlier stages made of the bad samples may have touched the others.
  if (stage > 0) {
    return Recovery::Restart;
  }
  batch.forget_pending(batch.plan.stages[stage]);
  return Recovery::RedoPending;
}

void BadSampleLog::add(std::span<const BadSample> samples) {
  const BadSample* over_limit = nullptr;
  for (const BadSample& sample : samples) {
    if (!recent_.empty() && recent_.back().epoch < sample.epoch) {
      begin_epoch();
    }
    ++total_;
    if (++in_epoch_ > limit_) {
      over_limit = &sample;
    }
    if (recent_.size() == BadSamples::kMaxRecent) {
      recent_.pop_front();
    }
    recent_.push_back(sample);
  }
  if (over_limit != nullptr) {
    throw DataError("epoch ", over_limit->epoch, " has more bad samples than 'max_bad_samples' (",
                    limit_, "), so mend the dataset or raise it; the last: ", over_limit->reason);
  }
}

}  // namespace stoker

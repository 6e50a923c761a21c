#pragma once

#include <stoker/core/random.h>
#include <stoker/pipeline/executor/plan.h>
#include <stoker/pipeline/order/sample_order.h>

namespace stoker {

/// Everything in a plan that derives from its seed: each reader's order, and each step's draws.
class Schedule {
 public:
  /// `ignores_seed` says for each reader whether its order is the one that several shards share.
  /// By default that is so if it has several, but a checkpoint may come from another number.
  Schedule(const Plan& plan, int64_t seed, int batch_size, std::vector<bool> ignores_seed = {});

  const Plan& plan() const { return plan_; }
  int64_t seed() const { return seed_; }
  int batch_size() const { return batch_size_; }
  const std::vector<bool>& ignores_seed() const { return ignores_seed_; }

  int reader_count() const { return static_cast<int>(orders_.size()); }
  const SampleOrder& order(int reader) const { return orders_[reader]; }
  const Plan::Step& reader(int number) const { return plan_.steps[plan_.readers[number]]; }

  /// A random step's numbers for the sample that has `identity`.
  Rng draw(const Plan::Step& step, const Pick& identity) const;
  /// The same, for code that has a generator of its own.
  uint64_t seed_for(const Plan::Step& step, const Pick& identity) const;

 private:
  uint64_t shuffle_key(int number) const;
  int leader_of(int number) const;
  uint64_t epoch_key(const Plan::Step& step, const Pick& identity) const;

  const Plan& plan_;
  int64_t seed_;
  int batch_size_;
  std::vector<bool> ignores_seed_;
  std::vector<SampleOrder> orders_;
  /// By step number.
  std::vector<uint64_t> random_keys_;
};

using SchedulePtr = std::shared_ptr<const Schedule>;

}  // namespace stoker

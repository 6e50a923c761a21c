#include <stoker/core/error_context.h>
#include <stoker/core/hash.h>
#include <stoker/pipeline/order/schedule.h>

#include <algorithm>

namespace stoker {
namespace {

uint64_t random_key(const Plan::Step& step, uint64_t pipeline_seed) {
  if (step.node->seed) {
    return derive_key(*step.node->seed, "operator seed");
  }
  return derive_key(derive_key(pipeline_seed, step.node->schema->name), step.draw_index);
}

/// Whether it reads anything but the whole dataset once, shuffled or not.
bool has_sampling(const ReaderArguments& arguments) {
  return arguments.indices || arguments.split || arguments.is_weighted() ||
         arguments.samples_per_epoch || arguments.sample_lengths ||
         (arguments.shuffle_block_size && arguments.is_shuffled()) ||
         !arguments.mixed_sources.empty();
}

}  // namespace

Schedule::Schedule(const Plan& plan, int64_t seed, int batch_size, std::vector<bool> ignores_seed)
    : plan_(plan), seed_(seed), batch_size_(batch_size), ignores_seed_(std::move(ignores_seed)) {
  const int readers = static_cast<int>(plan.readers.size());
  for (int number = static_cast<int>(ignores_seed_.size()); number < readers; ++number) {
    ignores_seed_.push_back(reader(number).op->reader_arguments()->num_shards > 1);
  }
  std::vector<std::shared_ptr<const Sampler>> samplers(readers);
  for (int number = 0; number < readers; ++number) {
    const int leader = leader_of(number);
    const Operator& op = *reader(leader).op;
    try {
      if (!samplers[leader]) {
        samplers[leader] =
            make_sampler(op.size(), *op.reader_arguments(), shuffle_key(leader), batch_size);
      }
    } catch (...) {
      rethrow_with_context(reader(leader).node->label());
    }
    orders_.emplace_back(samplers[leader], *reader(number).op->reader_arguments());
  }
  for (const Plan::Step& step : plan.steps) {
    random_keys_.push_back(random_key(step, seed));
  }
}

Rng Schedule::draw(const Plan::Step& step, const Pick& identity) const {
  return {epoch_key(step, identity), static_cast<uint64_t>(identity.position)};
}

uint64_t Schedule::seed_for(const Plan::Step& step, const Pick& identity) const {
  return derive_key(epoch_key(step, identity), identity.position);
}

uint64_t Schedule::epoch_key(const Plan::Step& step, const Pick& identity) const {
  return derive_key(random_keys_[plan_.number_of(step)], identity.epoch);
}

/// The reader whose sampler this one uses. Masks must follow their images even if only the images'
/// reader has the weights or the split.
int Schedule::leader_of(int number) const {
  const Operator& own = *reader(number).op;
  if (has_sampling(*own.reader_arguments())) {
    return number;
  }
  for (int other = 0; other < std::ssize(plan_.readers); ++other) {
    const Plan::Step& peer = reader(other);
    const std::optional<int64_t> own_seed = reader(number).node->seed;
    const bool is_set_apart = own.reader_arguments()->random_shuffle && own_seed &&
                              peer.node->seed && own_seed != peer.node->seed;
    if (peer.op->size() == own.size() && has_sampling(*peer.op->reader_arguments()) &&
        !is_set_apart) {
      return other;
    }
  }
  return number;
}

/// Shuffled readers of equal length agree on the order, so that images and masks stay aligned,
/// unless seeds set them apart. A reader with no seed follows the first that has one.
uint64_t Schedule::shuffle_key(int number) const {
  const Plan::Step& own = reader(number);
  const ReaderArguments& arguments = *own.op->reader_arguments();
  std::optional<int64_t> shuffle_seed = arguments.shuffle_seed;
  std::vector<int64_t> seeds;
  bool all_after_epoch = true;
  for (const int step : plan_.readers) {
    const Plan::Step& peer = plan_.steps[step];
    const ReaderArguments& theirs = *peer.op->reader_arguments();
    if (peer.op->size() != own.op->size() || !theirs.is_shuffled()) {
      continue;
    }
    if (!shuffle_seed) {
      shuffle_seed = theirs.shuffle_seed;
    }
    if (theirs.order_follows_seed()) {
      all_after_epoch = false;
      if (peer.node->seed && std::ranges::count(seeds, *peer.node->seed) == 0) {
        seeds.push_back(*peer.node->seed);
      }
    }
  }

  const bool has_own_seed =
      arguments.order_follows_seed() && own.node->seed && !arguments.shuffle_seed;
  const size_t rank = has_own_seed ? std::ranges::find(seeds, *own.node->seed) - seeds.begin() : 0;
  if (shuffle_seed) {
    return derive_key(derive_key(*shuffle_seed, "shuffle seed"), rank);
  }
  if (ignores_seed_[number] || all_after_epoch) {
    // Programs pass each rank its own seed, yet the shards must partition one order.
    return derive_key(derive_key(0, "shared order"), rank);
  }
  return derive_key(seeds.empty() ? seed_ : seeds[rank], "order");
}

}  // namespace stoker

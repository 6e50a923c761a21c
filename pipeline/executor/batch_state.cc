#include <stoker/core/error_context.h>
#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/stage_specs.h>

#include <algorithm>
#include <numeric>

namespace stoker {
namespace {

/// Whether a kept value's samples are laid out before they are made.
bool is_reserved(const BatchState& batch, int value) {
  const Plan::Value& planned = batch.plan.values[value];
  const Plan::Step& step = batch.plan.steps[planned.producer];
  return step.kind != OperatorKind::External && batch.specs[value].shape.is_known() &&
         !step.node->schema->is_view && !planned.is_borrowed && step.branch == Plan::kNoBranch;
}

void allocate_outputs(BatchState& batch, const Plan::Step& step) {
  for (int output = 0; output < step.node->output_count; ++output) {
    const int value = step.first_output + output;
    if (!batch.plan.values[value].is_kept) {
      continue;
    }
    if (is_reserved(batch, value)) {
      batch.reserve(value, std::vector(batch.size(), batch.specs[value].shape));
    } else {
      batch.samples[value].resize(batch.size());
    }
  }
}

/// `unwanted` is in ascending order.
template <class T>
void erase_at(std::vector<T>& items, const std::vector<int>& unwanted) {
  std::vector<T> kept;
  for (int index = 0; index < std::ssize(items); ++index) {
    if (!std::ranges::binary_search(unwanted, index)) {
      kept.push_back(std::move(items[index]));
    }
  }
  items = std::move(kept);
}

/// `as_tensor`, with any large copy shared among the threads.
Tensor stacked(const TensorList& list, const BufferPool& buffers, CpuContext& cpu) {
  constexpr int64_t kLeastSharedBytes = 1 << 20;
  if (list.device().is_gpu() || list.size() < 2 ||
      list[0].view().size_bytes() * list.size() < kLeastSharedBytes || list.is_contiguous()) {
    return list.as_tensor();
  }
  const TensorList packed = list.allocate_like(list.dtype(), buffers);
  cpu.parallel_for(list.size(), [&](CpuContext&, int64_t number) {
    const int sample = static_cast<int>(number);
    std::ranges::copy(list[sample].view().bytes(), packed[sample].memory().get());
  });
  return packed.as_tensor();
}

LoaderStats tally(const BatchState& batch) {
  LoaderStats stats{1, batch.valid_count, std::ssize(batch.bad_samples)};
  for (const BatchState::Member& member : std::span(batch.members).first(batch.valid_count)) {
    const auto [original, kept, padded] = member.tokens;
    stats.sequences += member.counted_by != nullptr ? 1 : 0;
    stats.truncated_sequences += kept < original ? 1 : 0;
    stats.tokens += kept;
    stats.truncated_tokens += original - kept;
    stats.padding_tokens += padded - kept;
    const auto [hits, misses] = member.jpeg_lookups;
    stats.jpeg_index_hits += hits > 0 && misses == 0 ? 1 : 0;
    stats.jpeg_index_misses += misses > 0 ? 1 : 0;
  }
  return stats;
}

}  // namespace

void BatchState::choose_members() {
  members.reserve(order.size());
  for (int sample = 0; sample < order.size(); ++sample) {
    members.push_back({.place = sample, .identity = order.identity(sample)});
    members.back().branches.resize(plan.deciders.size());
  }
  valid_count = order.valid_count();
}

void BatchState::begin() {
  specs.resize(plan.values.size());
  absences.assign(plan.values.size(), nullptr);
  samples.assign(plan.values.size(), {});
  lists.assign(plan.values.size(), {});
  for (size_t feed = 0; feed < fed.size(); ++feed) {
    const Plan::Step& step = plan.steps[plan.feeds[feed]];
    if (fed[feed].error) {
      std::rethrow_exception(fed[feed].error);
    }
    const TensorList& batch = fed[feed].batch;
    // A source cannot know that a loader's batch is short.
    const bool is_cut = order.position().is_for_loader() && batch.size() > size();
    if (batch.size() != size() && !is_cut) {
      throw ArgumentError(step.node->label(), ": was fed ", batch.size(),
                          " samples, but the pipeline's other sources give ", size(),
                          " in this batch; feed the same number to each");
    }
    lists[step.first_output] = is_cut ? TensorList({batch.begin(), batch.begin() + size()}) : batch;
  }
}

void BatchState::begin_stage(const Plan::Stage& stage) {
  pending = samples_for(stage);
  infer_stage(*this, stage);
  if (stage.kind == Plan::Stage::Kind::Gpu) {
    return;
  }
  for (const int step : stage.steps) {
    try {
      allocate_outputs(*this, plan.steps[step]);
    } catch (...) {
      rethrow_with_context(plan.steps[step].node->label());
    }
  }
}

std::vector<int> BatchState::samples_for(const Plan::Stage& stage) const {
  const bool is_one_step =
      stage.kind == Plan::Stage::Kind::Batch || stage.kind == Plan::Stage::Kind::External;
  return takers(is_one_step ? plan.steps[stage.steps.front()].branch : Plan::kNoBranch);
}

void BatchState::end_stage(const Plan::Stage& stage) {
  for (const int value :
       stage.kind == Plan::Stage::Kind::Gpu ? std::span<const int>() : std::span(stage.exports)) {
    const Plan::Step& step = plan.steps[plan.values[value].producer];
    std::vector<Tensor> made = std::exchange(samples[value], {});
    if (!is_taken(step.branch)) {
      continue;
    }
    try {
      if (step.branch != Plan::kNoBranch) {
        fill_gaps(made, takers(step.branch));
      }
      lists[value] = TensorList(std::move(made), buffers);
    } catch (...) {
      rethrow_with_context(step.node->label());
    }
  }
  for (const int value : stage.expired) {
    lists[value] = {};
  }
}

void BatchState::finish(CpuContext& cpu) {
  delivery.batch.valid_count = valid_count;
  for (auto output = plan.outputs.begin(); output != plan.outputs.end(); ++output) {
    const bool is_repeated =
        std::find(output + 1, plan.outputs.end(), *output) != plan.outputs.end();
    TensorList list = is_repeated ? lists[*output] : std::move(lists[*output]);
    if (!order.position().is_for_loader()) {
      delivery.outputs.push_back(std::move(list));
    } else if (list.is_uniform()) {
      delivery.batch.fields.emplace_back(stacked(list, buffers, cpu));
    } else {
      delivery.batch.fields.emplace_back(std::move(list));
    }
  }
  if (order.position().is_for_loader() || plan.readers.empty()) {
    delivery.batch.indices.reserve(size());
    for (const Member& member : members) {
      delivery.batch.indices.push_back(member.identity.index);
    }
    delivery.stats = tally(*this);
  }
}

void BatchState::release() {
  members.clear();
  samples.clear();
  lists.clear();
  uploads.clear();
}

int64_t BatchState::index(int reader, int sample) const {
  const Member& member = members[sample];
  return reader == 0 ? member.identity.index : order.index(reader, member.place, member.attempt);
}

void BatchState::count_tokens(const Plan::Step& step, int sample, const TokenCount& count) {
  Member& member = members[sample];
  if (member.counted_by == nullptr || &step <= member.counted_by) {
    member.counted_by = &step;
    member.tokens = count;
  }
}

std::vector<int> BatchState::takers(int branch) const {
  std::vector<int> found(size());
  std::iota(found.begin(), found.end(), 0);
  if (branch != Plan::kNoBranch) {
    std::erase_if(found, [&](int sample) { return !takes(branch, sample); });
  }
  return found;
}

bool BatchState::is_taken(int branch) const {
  return branch == Plan::kNoBranch || std::ranges::any_of(members, [&](const Member& member) {
           return member.branches[branch];
         });
}

void BatchState::remove(const std::vector<int>& unwanted) {
  valid_count -=
      static_cast<int>(std::ranges::lower_bound(unwanted, valid_count) - unwanted.begin());
  erase_at(members, unwanted);
  for (std::vector<Tensor>& value : samples) {
    erase_at(value, unwanted);
  }
  for (TensorList& list : lists) {
    if (list.size() > 0) {
      std::vector<Tensor> kept = std::move(list).take_samples();
      erase_at(kept, unwanted);
      list = TensorList(std::move(kept), buffers);
    }
  }
}

void BatchState::forget_pending(const Plan::Stage& stage) {
  for (const int value : stage.exports) {
    for (const int sample : is_reserved(*this, value) ? std::span<int>() : std::span(pending)) {
      samples[value][sample] = {};
    }
  }
}

void BatchState::reserve(int value, std::span<const Shape> shapes) {
  samples[value].clear();
  const TensorSpec& spec = specs[value];
  const int64_t element_size = size_of(spec.dtype);
  const Buffer whole = acquire(value, total_volume(shapes) * element_size);
  samples[value].reserve(shapes.size());
  // Not by `TensorList::divide`, whose checks `end_stage` would repeat.
  std::byte* next = whole.get();
  for (const Shape& shape : shapes) {
    samples[value].emplace_back(Buffer(whole, next), spec.dtype, shape, spec.layout);
    next += shape.volume() * element_size;
  }
}

Tensor BatchState::allocate(int value, const Shape& shape) const {
  const TensorSpec& spec = specs[value];
  return {acquire(value, shape.volume() * size_of(spec.dtype)), spec.dtype, shape, spec.layout};
}

Buffer BatchState::acquire(int value, int64_t bytes) const {
  const int stage = plan.values[value].upload_stage;
  Buffer pinned = stage < 0 ? nullptr : uploads[stage]->claim(bytes);
  return pinned ? pinned : buffers.acquire(bytes);
}

}  // namespace stoker

#include <stoker/pipeline/executor/handover.h>
#include <stoker/pipeline/executor/parcel.h>

#include <algorithm>
#include <limits>

namespace stoker {
namespace {

constexpr int kAnyCount = std::numeric_limits<int>::max();

bool is_fed_value(const Plan& plan, int value) {
  return plan.steps[plan.values[value].producer].kind == OperatorKind::Feed;
}

bool is_read_by_delegate(const Plan& plan, int value) {
  return std::ranges::any_of(
      std::span(plan.stages).first(delegated_stage_count(plan)),
      [&](const Plan::Stage& stage) { return std::ranges::count(stage.imports, value) > 0; });
}

void write_schedule(const Schedule& schedule, ParcelWriter& out) {
  out.numbers(schedule.plan().values.size(), schedule.plan().stages.size(), schedule.seed());
  for (int reader = 0; reader < schedule.reader_count(); ++reader) {
    const Operator& op = *schedule.reader(reader).op;
    out.numbers(op.size(), op.reader_arguments()->fingerprint, schedule.ignores_seed()[reader]);
  }
}

/// Returns whether the reader's order `ignores_seed`.
bool read_reader(ParcelReader& in, const Plan::Step& reader) {
  const int64_t size = in.number();
  const auto fingerprint = static_cast<uint64_t>(in.number());
  constexpr const char* kRemedy = "; give every node the same files at the same path";
  require(size == reader.op->size(), reader.node->label(), ": the trainer found ", size,
          " samples, but an actor found ", reader.op->size(), kRemedy);
  require(fingerprint == reader.op->reader_arguments()->fingerprint, reader.node->label(),
          ": an actor found other names or labels than the trainer", kRemedy);
  return in.number() != 0;
}

void read_schedule(ParcelReader& in, SchedulePtr& schedule) {
  const Plan& plan = schedule->plan();
  const int64_t values = in.number();
  const int64_t stages = in.number();
  require(values == std::ssize(plan.values) && stages == std::ssize(plan.stages),
          "an actor plans the graph differently from the trainer; install the same build of "
          "Stoker, and of its plugins, on every node");
  const int64_t seed = in.number();
  std::vector<bool> ignores_seed(schedule->reader_count());
  for (int reader = 0; reader < schedule->reader_count(); ++reader) {
    ignores_seed[reader] = read_reader(in, schedule->reader(reader));
  }
  if (seed != schedule->seed() || ignores_seed != schedule->ignores_seed()) {
    schedule = std::make_shared<const Schedule>(plan, seed, schedule->batch_size(), ignores_seed);
  }
}

void write_order(const BatchOrder& order, ParcelWriter& out) {
  const auto& [rule, epoch, consumed] = order.position();
  out.numbers(epoch, consumed, rule.has_value());
  if (rule) {
    out.numbers(rule->reader, rule->last_batch, rule->is_for_loader);
  }
  out.numbers(order.size());
}

BatchOrder read_order(ParcelReader& in, const SchedulePtr& schedule) {
  BatchPosition position{.epoch = in.number(), .consumed = in.number()};
  if (in.number() != 0) {
    position.rule = EpochRule{
        in.count(schedule->reader_count() - 1),
        static_cast<Remainder>(in.count(static_cast<int>(Remainder::Partial))), in.number() != 0};
  }
  return {schedule, position, in.count(schedule->batch_size())};
}

void write_members(const BatchState& batch, ParcelWriter& out) {
  out.numbers(batch.size(), batch.valid_count);
  for (const BatchState::Member& member : batch.members) {
    out.numbers(member.place, member.attempt, member.identity.index,
                member.counted_by == nullptr ? 0 : batch.plan.number_of(*member.counted_by) + 1,
                member.tokens.original, member.tokens.kept, member.tokens.padded,
                member.jpeg_lookups.hits, member.jpeg_lookups.misses);
    for (const bool is_taken : member.branches) {
      out.numbers(is_taken);
    }
  }
}

void read_members(ParcelReader& in, BatchState& batch) {
  batch.members.assign(in.count(batch.order.size()), {});
  batch.valid_count = in.count(batch.size());
  for (BatchState::Member& member : batch.members) {
    member.place = in.count(batch.order.size() - 1);
    member.attempt = in.count(kAnyCount);
    member.identity = batch.order.identity(member.place);
    member.identity.index = in.number();
    const int counted_by = in.count(std::ssize(batch.plan.steps));
    member.counted_by = counted_by == 0 ? nullptr : &batch.plan.steps[counted_by - 1];
    member.tokens = {in.number(), in.number(), in.number()};
    member.jpeg_lookups = {in.count(kAnyCount), in.count(kAnyCount)};
    member.branches.resize(batch.plan.deciders.size());
    std::generate(member.branches.begin(), member.branches.end(), [&] { return in.number() != 0; });
  }
}

Fed read_fed(ParcelReader& in, const BatchState& batch) {
  std::vector<Tensor> samples =
      in.batch([&](DType dtype, std::span<const Shape> shapes, const Layout& layout) {
        return TensorList::allocate(dtype, shapes, layout, batch.buffers).take_samples();
      });
  samples.resize(batch.size());  // Empty samples stand in for what only the sender reads.
  return {TensorList(std::move(samples), batch.buffers)};
}

TensorList read_value(ParcelReader& in, BatchState& batch, int value) {
  std::vector<Tensor> samples =
      in.batch([&](DType dtype, std::span<const Shape> shapes, const Layout& layout) {
        batch.specs[value] = {dtype, shapes.front(), layout};
        batch.reserve(value, shapes);  // In pinned memory, if it is to be uploaded.
        return std::exchange(batch.samples[value], {});
      });
  return samples.empty() ? TensorList() : TensorList(std::move(samples), batch.buffers);
}

}  // namespace

size_t delegated_stage_count(const Plan& plan) {
  return std::ranges::find(plan.stages, Plan::Stage::Kind::Gpu, &Plan::Stage::kind) -
         plan.stages.begin();
}

TensorList write_request(const BatchState& batch) {
  ParcelWriter out(batch.buffers);
  write_schedule(batch.order.schedule(), out);
  write_order(batch.order, out);
  write_members(batch, out);
  for (const int feed : batch.plan.feeds) {
    const int value = batch.plan.steps[feed].first_output;
    out.batch(is_read_by_delegate(batch.plan, value) ? batch.lists[value] : TensorList());
  }
  return std::move(out).finish();
}

BatchPtr read_request(TensorList request, int64_t number, SchedulePtr& schedule,
                      const BufferPool& buffers) {
  ParcelReader in(std::move(request));
  read_schedule(in, schedule);
  BatchPtr batch = std::make_shared<BatchState>(number, read_order(in, schedule), buffers);
  read_members(in, *batch);
  while (batch->fed.size() < batch->plan.feeds.size()) {
    batch->fed.push_back(read_fed(in, *batch));
  }
  return batch;
}

TensorList write_result(const BatchState& batch) {
  ParcelWriter out(batch.buffers);
  out.numbers(batch.bad_samples.size());
  for (const BadSample& sample : batch.bad_samples) {
    out.numbers(sample.epoch, sample.index);
    out.text(sample.reason);
  }
  if (batch.error.stopped()) {
    return std::move(out).finish();
  }
  write_members(batch, out);
  for (int value = 0; value < std::ssize(batch.lists); ++value) {
    if (!is_fed_value(batch.plan, value)) {
      out.batch(batch.lists[value]);
    }
  }
  return std::move(out).finish();
}

void read_result(ExternalAnswer answer, BatchState& batch) {
  if (answer.error && answer.outputs.empty()) {
    std::rethrow_exception(answer.error);
  }
  ParcelReader in(std::move(answer.outputs.at(0)));
  for (int left = in.count(batch.order.size()); left > 0; --left) {
    batch.bad_samples.push_back({in.number(), in.number(), in.text()});
  }
  if (answer.error) {
    std::rethrow_exception(answer.error);
  }
  read_members(in, batch);
  std::vector<int> places(batch.size());
  std::ranges::transform(batch.members, places.begin(), &BatchState::Member::place);
  for (int value = 0; value < std::ssize(batch.lists); ++value) {
    TensorList& list = batch.lists[value];
    if (!is_fed_value(batch.plan, value)) {
      list = read_value(in, batch, value);
    } else if (list.size() > batch.size()) {  // Samples were skipped.
      list = part_of(list, places);
    }
  }
}

}  // namespace stoker

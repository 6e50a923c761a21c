#include <stoker/kernels/boxes/encode_boxes.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/boxes/encode_boxes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kGroupSize = AnchorTable::kGroupSize;
constexpr hn::CappedTag<float, kGroupSize> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr int kLanes = hn::MaxLanes(kFloats);

/// A box, with the best anchor that each lane has met so far.
struct alignas(64) Contest {
  float overlaps[kLanes];
  int32_t anchors[kLanes];
  CornerBox box;
  float area;

  int32_t winner() const {
    std::pair best(overlaps[0], anchors[0]);
    for (int lane = 1; lane < kLanes; ++lane) {
      best = std::max(best, {overlaps[lane], anchors[lane]});
    }
    return best.second;
  }
};

/// Enters one vector of anchors, from `first` on, in every contest. Returns the box that each
/// matches, or -1.
HWY_INLINE auto compete(const AnchorTable& table, int32_t first, std::span<Contest> contests) {
  const AnchorTable::Group& group = table.groups[first / kGroupSize];
  const int lane = first % kGroupSize;
  const auto left = hn::Load(kFloats, group.left + lane);
  const auto top = hn::Load(kFloats, group.top + lane);
  const auto right = hn::Load(kFloats, group.right + lane);
  const auto bottom = hn::Load(kFloats, group.bottom + lane);
  const auto area = hn::Mul(hn::Sub(right, left), hn::Sub(bottom, top));
  const auto anchors = hn::Add(hn::Iota(kInts, 0), hn::Set(kInts, first));
  const auto zero = hn::Zero(kFloats);

  auto most = hn::Set(kFloats, table.encoding.least_match);
  auto matches = hn::Set(kInts, -1);
  int32_t index = 0;
  for (Contest& contest : contests) {
    const CornerBox& box = contest.box;
    const auto width = hn::Sub(hn::Min(right, hn::Set(kFloats, box.right)),
                               hn::Max(left, hn::Set(kFloats, box.left)));
    const auto height = hn::Sub(hn::Min(bottom, hn::Set(kFloats, box.bottom)),
                                hn::Max(top, hn::Set(kFloats, box.top)));
    const auto shared = hn::Mul(hn::Max(width, zero), hn::Max(height, zero));
    const auto overlap =
        hn::Div(shared, hn::Sub(hn::Add(area, hn::Set(kFloats, contest.area)), shared));

    const auto is_match = hn::Ge(overlap, most);
    most = hn::IfThenElse(is_match, overlap, most);
    matches = hn::IfThenElse(hn::RebindMask(kInts, is_match), hn::Set(kInts, index++), matches);

    const auto record = hn::Load(kFloats, contest.overlaps);
    const auto leads = hn::Ge(overlap, record);
    const auto holders = hn::Load(kInts, contest.anchors);
    hn::Store(hn::IfThenElse(leads, overlap, record), kFloats, contest.overlaps);
    hn::Store(hn::IfThenElse(hn::RebindMask(kInts, leads), anchors, holders), kInts,
              contest.anchors);
  }
  return matches;
}

void match_anchors(Scratchpad& scratchpad, const EncodeBoxesTask& task) {
  const AnchorTable& table = *task.table;
  const auto count = static_cast<int32_t>(table.anchors.size());
  const auto assign = [&](int32_t anchor, int32_t box) {
    task.out_boxes[anchor] = table.encoding.matched(table.anchors[anchor], task.boxes[box]);
    task.out_labels[anchor] = task.labels[box];
  };

  const std::span<Contest> contests = scratchpad.allocate<Contest>(task.count);
  for (int32_t box = 0; box < task.count; ++box) {
    std::ranges::fill(contests[box].overlaps, kLeastOverlap);
    std::ranges::fill(contests[box].anchors, -1);
    contests[box].box = task.boxes[box];
    contests[box].area = task.boxes[box].area();
  }
  for (int32_t first = 0; first < count; first += kLanes) {
    const auto matches = compete(table, first, contests);
    if (hn::AllTrue(kInts, hn::Eq(matches, hn::Set(kInts, -1)))) {
      continue;
    }
    int32_t boxes[kLanes];
    hn::StoreU(matches, kInts, boxes);
    for (int lane = 0; lane < kLanes; ++lane) {
      if (boxes[lane] >= 0) {
        assign(first + lane, boxes[lane]);
      }
    }
  }
  for (int32_t box = 0; box < task.count; ++box) {
    const int32_t winner = contests[box].winner();
    assign(winner < 0 ? count - 1 : winner, box);  // If none overlaps the box, all are tied.
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(match_anchors);

AnchorTable::AnchorTable(std::vector<CornerBox> boxes, const BoxEncoding& rules)
    : anchors(std::move(boxes)), encoding(rules), groups(divide_up(anchors.size(), kGroupSize)) {
  unmatched.reserve(anchors.size());
  for (const CornerBox& anchor : anchors) {
    Group& group = groups[unmatched.size() / kGroupSize];
    const size_t lane = unmatched.size() % kGroupSize;
    group.left[lane] = anchor.left;
    group.top[lane] = anchor.top;
    group.right[lane] = anchor.right;
    group.bottom[lane] = anchor.bottom;
    unmatched.push_back(encoding.unmatched(anchor));
  }
}

void run(CpuContext& cpu, const EncodeBoxesTask& task) {
  std::ranges::copy(task.table->unmatched, task.out_boxes);
  std::fill_n(task.out_labels, task.table->anchors.size(), 0);
  if (task.count > 0) {
    const Scratchpad::Scope scope(cpu.scratchpad());
    HWY_DYNAMIC_DISPATCH(match_anchors)(cpu.scratchpad(), task);
  }
}

}  // namespace stoker::kernels
#endif

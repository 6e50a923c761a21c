#pragma once

#include <stoker/pipeline/feed_arguments.h>
#include <stoker/pipeline/operator.h>

namespace stoker {

/// Presents a plain struct as an `Operator`, by finding out which methods it has.
template <class Op>
class OperatorAdapter final : public Operator {
  static constexpr bool kIsReader = std::derived_from<Op, ReaderArguments>;
  static constexpr bool kIsFeed = std::derived_from<Op, FeedArguments>;
  static constexpr bool kRunsSamples = requires(const Op op, Sample& sample) { op.run(sample); };
  static constexpr bool kRunsBatches = requires(const Op op, SampleBatch& batch) { op.run(batch); };
  static constexpr bool kHasKind = requires { Op::kKind; };
  static_assert(kIsReader || kIsFeed || kHasKind || kRunsSamples || kRunsBatches,
                "an operator needs `void run(Sample&) const` or `void run(SampleBatch&) const`");

 public:
  void* fields() override { return &op_; }

  void validate() override {
    if constexpr (kIsReader) {
      op_.check_order();
    }
    if constexpr (requires { &Op::validate; }) {
      op_.validate();
    }
  }

  void prepare() override {
    if constexpr (requires { &Op::prepare; }) {
      op_.prepare();
    }
  }

  OperatorKind kind() const override {
    if constexpr (kHasKind) {
      return Op::kKind;
    } else if constexpr (kIsReader || kIsFeed) {
      return kIsReader ? OperatorKind::Reader : OperatorKind::Feed;
    } else if constexpr (kRunsSamples && kRunsBatches) {
      return op_.needs_batch() ? OperatorKind::Batch : OperatorKind::Sample;
    } else {
      return kRunsBatches ? OperatorKind::Batch : OperatorKind::Sample;
    }
  }

  int output_count() const override {
    if constexpr (requires { &Op::output_count; }) {
      return op_.output_count();
    } else {
      return 0;
    }
  }

  std::vector<TensorSpec> infer([[maybe_unused]] const InputSpecs& inputs) const override {
    if constexpr (requires { op_.infer(inputs); }) {
      return as_list(op_.infer(inputs));
    } else if constexpr (requires { op_.infer(); }) {
      return as_list(op_.infer());
    } else {
      return as_list(op_.infer(inputs[0]));
    }
  }

  bool reorder_axes([[maybe_unused]] const Shape& order) override {
    if constexpr (requires { &Op::reorder_axes; }) {
      return op_.reorder_axes(order);
    } else {
      return false;
    }
  }

  void run([[maybe_unused]] Sample& sample) const override {
    if constexpr (kRunsSamples) {
      op_.run(sample);
    }
  }

  void run([[maybe_unused]] SampleBatch& batch) const override {
    if constexpr (kRunsBatches) {
      op_.run(batch);
    }
  }

  void read([[maybe_unused]] Sample& sample, [[maybe_unused]] int64_t index) const override {
    if constexpr (kIsReader && !kHasKind) {
      op_.read(sample, index);
    }
  }

  int64_t size() const override {
    if constexpr (kIsReader) {
      return op_.size();
    } else {
      return 0;
    }
  }

  const ReaderArguments* reader_arguments() const override { return base<ReaderArguments>(); }
  const FeedArguments* feed_arguments() const override { return base<FeedArguments>(); }

  bool is_fusable() const override { return kIsFusable; }

  void run_fused([[maybe_unused]] Sample& sample,
                 [[maybe_unused]] std::span<const FusedCall> calls) const override {
    if constexpr (kIsFusable) {
      Op::run_fused(sample, calls);
    }
  }

 private:
  static constexpr bool kIsFusable = requires { &Op::run_fused; };

  template <class Base>
  const Base* base() const {
    if constexpr (std::derived_from<Op, Base>) {
      return &op_;
    } else {
      return nullptr;
    }
  }

  static std::vector<TensorSpec> as_list(std::vector<TensorSpec> specs) { return specs; }
  static std::vector<TensorSpec> as_list(const std::optional<TensorSpec>& spec) {
    return spec ? std::vector{*spec} : std::vector<TensorSpec>{};
  }

  Op op_ = Op();
};

}  // namespace stoker

#pragma once

#include <stoker/pipeline/schema.h>
#include <stoker/pipeline/tensor_list.h>

namespace stoker {

/// A sample operator whose output's dtype and rank are written in the bytes of its first input, on
/// the host. It has a stage of its own, so that it sees a batch's inputs before it runs.
class ContentTypedOperator : public Operator {
 public:
  /// Takes the place of `infer`, which only checks the inputs. Bad samples are left for `run`.
  virtual TensorSpec infer_from(const TensorList& contents) const = 0;

  /// Null if `op` is of another kind.
  static const ContentTypedOperator* find(const Operator& op) {
    return dynamic_cast<const ContentTypedOperator*>(&op);
  }
};

/// Presents as one a plain struct that has `infer`, `infer_from` and `run(Sample&)`.
template <class Op>
class ContentTypedAdapter final : public ContentTypedOperator {
 public:
  static OperatorSchema schema(std::string_view name) {
    OperatorSchema made = Schema<Op>::make(name);
    made.create = []() -> std::unique_ptr<Operator> {
      return std::make_unique<ContentTypedAdapter>();
    };
    return made;
  }

  void* fields() override { return &op_; }
  void validate() override {}
  void prepare() override {}
  OperatorKind kind() const override { return OperatorKind::Sample; }
  int output_count() const override { return 1; }
  bool reorder_axes(const Shape& /*order*/) override { return false; }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const override {
    return op_.infer(inputs[0]);
  }

  TensorSpec infer_from(const TensorList& contents) const override {
    op_.infer(contents.spec());
    return op_.infer_from(contents);
  }

  using Operator::run;
  void run(Sample& sample) const override { op_.run(sample); }

 private:
  Op op_ = Op();
};

}  // namespace stoker

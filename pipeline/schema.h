#pragma once

#include <stoker/pipeline/operator_adapter.h>

// The one header that an operator needs. An operator is a default-constructible struct with:
//
//   static void describe(Schema<Op>&)
//   infer() const, infer(const TensorSpec& first_input) const or infer(const InputSpecs&) const,
//     returning a TensorSpec, a std::vector of them, or a std::optional that is empty while an
//     extent that decides the output's rank is unknown. Every input's dtype, rank and layout are
//     known when it is called, and it has accepted them before `run` sees them.
//   run(Sample&) const or run(SampleBatch&) const. With both, needs_batch() const chooses.
//
// and optionally validate(), prepare(), output_count() const, reorder_axes(order) and a static
// run_fused(sample, calls), as `Operator` describes them.
// Every operator also accepts `name`, `device`, `seed`, `preserve` and `bytes_per_sample_hint`.

namespace stoker {

/// Collects what an operator's `describe` says of it.
template <class Op>
class Schema {
 public:
  /// The schema of `Op`, to be registered under `name`.
  static OperatorSchema make(std::string_view name) {
    Schema builder;
    builder.schema_.name = name;
    builder.schema_.create = []() -> std::unique_ptr<Operator> {
      return std::make_unique<OperatorAdapter<Op>>();
    };
    Op::describe(builder);
    return std::move(builder.schema_);
  }

  Schema& doc(std::string_view text) {
    schema_.doc = text;
    return *this;
  }

  Schema& input(std::string_view name, std::string_view text) {
    ++schema_.min_inputs;
    return optional_input(name, text);
  }

  Schema& optional_input(std::string_view name, std::string_view text) {
    schema_.inputs.push_back({std::string(name), std::string(text)});
    ++schema_.max_inputs;
    return *this;
  }

  /// Only the shape and dtype of the last input are used, so it may still be computed in part.
  Schema& elements_unread() {
    schema_.unread_input = schema_.max_inputs - 1;
    return *this;
  }

  /// The operator reads the elements of the last input itself, so it stays on the host.
  Schema& on_host() {
    schema_.inputs.back().is_on_host = true;
    return *this;
  }

  /// The last input may be repeated.
  Schema& variadic() {
    schema_.max_inputs = OperatorSchema::kMaxInputs;
    return *this;
  }

  /// Needed only when there are several.
  Schema& output(std::string_view name, std::string_view text) {
    schema_.outputs.push_back({std::string(name), std::string(text)});
    return *this;
  }

  /// An argument whose default is the member's initial value. The member, of `Op` or a base, is a
  /// `Number`, `std::string`, `Layout` or `Tensor`, a `std::vector` of numbers or strings, or one
  /// of these in a `std::optional` or `PerSample`.
  template <class Field, class Base>
  Schema& arg(std::string_view name, Field Base::* member, std::string_view text) {
    using Traits = FieldTraits<Field>;
    const Field& field = defaults_.*member;
    ArgumentSchema& argument = schema_.arguments.emplace_back();
    argument.name = std::string(name);  // Assigning the view trips a false warning in GCC 12.
    argument.doc = text;
    argument.type = Traits::type();
    argument.default_literal = Traits::literal(field);
    argument.offset =
        reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&defaults_);
    argument.set = &Traits::set;
    if constexpr (std::derived_from<Field, PerSampleBase>) {
      argument.bind = &Traits::bind;
    }
    return *this;
  }

  template <class Field, class Base>
  Schema& required_arg(std::string_view name, Field Base::* member, std::string_view text) {
    arg(name, member, text);
    schema_.arguments.back().default_literal.clear();
    return *this;
  }

  /// An older name for the argument `current`.
  Schema& alias(std::string_view older, std::string_view current) {
    schema_.aliases.emplace_back(older, current);
    return *this;
  }

  /// Arguments that are accepted and ignored.
  Schema& hints(std::initializer_list<std::string_view> names) {
    schema_.hints.insert(schema_.hints.end(), names.begin(), names.end());
    return *this;
  }

  /// The operator's `run` also works on a GPU, as it leaves all elements to `Sample::submit`. There
  /// it is run twice for a batch whose outputs' shapes `infer` does not give: first to learn them.
  Schema& gpu() {
    schema_.runs_on_gpu = true;
    return *this;
  }

  /// The operator accepts `device="mixed"`: it runs on the CPU, and its outputs are uploaded.
  Schema& mixed() {
    schema_.allows_mixed = true;
    return *this;
  }

  /// The operator uses `Sample::rng`.
  Schema& random() {
    schema_.is_random = true;
    return *this;
  }

  /// The operator has no inputs, and gives `output_constant` the same member for every sample.
  Schema& constant() {
    schema_.is_constant = true;
    return *this;
  }

  /// The operator forwards its first input, which is therefore kept as long as the output is.
  Schema& view() {
    schema_.is_view = true;
    return *this;
  }

  /// Each output element replaces the input's at the same place, so an eager call's `out` may be
  /// that very input. The operator is still given separate memory.
  Schema& in_place() {
    schema_.allows_in_place = true;
    return *this;
  }

  /// The output's axes are not the input's, so an eager call's result is row-major whatever the
  /// input's order in memory.
  Schema& moves_axes() {
    schema_.moves_axes = true;
    return *this;
  }

 private:
  Op defaults_ = Op();  // With braces, GCC 12 warns falsely about the members of bases.
  OperatorSchema schema_;
};

}  // namespace stoker

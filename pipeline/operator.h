#pragma once

#include <stoker/pipeline/field.h>

#include <memory>
#include <string>
#include <vector>

namespace stoker {

class SampleBatch;
struct FeedArguments;
struct ReaderArguments;

/// How the executor runs an operator.
enum class OperatorKind {
  Reader,    ///< Has a size, and reads the sample at an index.
  Feed,      ///< Is given its batches from outside.
  Sample,    ///< Maps one sample.
  Batch,     ///< Needs all samples at once.
  External,  ///< Has its batches computed outside the executor. It may be a reader.
  Upload,    ///< Moves a value to the GPU.
  Download,  ///< Moves a value to the host.
};

/// One of several calls of an operator that run as one.
struct FusedCall {
  /// The operator's struct, prepared.
  const void* fields;
  /// What it reads. The sample's inputs are numbered first, and then the results of the calls.
  std::vector<int> inputs;
};

/// An operator with its arguments set. Operators are written as plain structs, which `schema.h`
/// adapts to this. After `prepare` it is const, so any number of batches may be in flight.
class Operator {
 public:
  virtual ~Operator() = default;

  /// The struct whose members the arguments are.
  virtual void* fields() = 0;
  /// Checks the arguments. It is cheap, and runs at the line that made the node.
  virtual void validate() = 0;
  /// Slow set-up, such as listing a folder. It runs when the pipeline is built.
  virtual void prepare() = 0;

  virtual OperatorKind kind() const = 0;
  /// Zero if it is the number that the schema lists.
  virtual int output_count() const = 0;
  /// One spec per output, or none if the inputs' extents must be known first.
  virtual std::vector<TensorSpec> infer(const InputSpecs& inputs) const = 0;

  /// Lets an eager call run on channels-last memory as it lies. Axis `i` of the inputs will be what
  /// was axis `order[i]`. The operator renumbers its arguments so that its output is reordered in
  /// the same way, or returns false and changes nothing. Inputs have that rank or are scalars.
  virtual bool reorder_axes(const Shape& order) = 0;

  // Each of these is called only on the kind that it belongs to.
  virtual void run(Sample& /*sample*/) const {}
  virtual void run(SampleBatch& /*batch*/) const {}
  virtual void read(Sample& /*sample*/, int64_t /*index*/) const {}
  virtual int64_t size() const { return 0; }
  virtual const ReaderArguments* reader_arguments() const { return nullptr; }
  virtual const FeedArguments* feed_arguments() const { return nullptr; }

  /// Whether it has `run_fused`, which only a sample operator with one output may have.
  virtual bool is_fusable() const { return false; }
  /// Runs calls of this operator as one, and writes the last one's output at once, with the same
  /// bits as they would give in turn. If it throws, they are run in turn to find which is at fault.
  virtual void run_fused(Sample& /*sample*/, std::span<const FusedCall> /*calls*/) const {}
};

/// A named input or output.
struct PortSchema {
  std::string name;
  std::string doc;
  /// An input whose elements the operator reads itself, even when the others are on a GPU.
  bool is_on_host = false;
};

struct ArgumentSchema {
  std::string name;
  std::string doc;
  ArgumentType type;
  /// The default as a Python literal. Empty when the argument is required.
  std::string default_literal;

  /// Where the member is within `Operator::fields()`, and how to set it.
  ptrdiff_t offset = 0;
  void (*set)(void* field, const Constant& constant) = nullptr;
  /// Null unless the argument may differ per sample.
  void (*bind)(void* field, std::string_view name, int input) = nullptr;
};

/// All that is known of an operator before its arguments are given. Validation, the Python
/// functions and their documentation all derive from it.
struct OperatorSchema {
  static constexpr int kMaxInputs = 1024;

  /// As under `fn`: "decoders.image". A leading underscore keeps it out of `fn`.
  std::string name;
  std::string doc;
  std::vector<PortSchema> inputs;
  /// The input of which only the shape and dtype are used, or -1.
  int unread_input = -1;
  int min_inputs = 0;
  int max_inputs = 0;
  /// Empty for the usual single output.
  std::vector<PortSchema> outputs;
  std::vector<ArgumentSchema> arguments;
  /// Arguments that are accepted and ignored, because they do not affect the result.
  std::vector<std::string> hints;
  /// Older names of arguments, each with the current one.
  std::vector<std::pair<std::string, std::string>> aliases;
  bool is_random = false;
  bool is_view = false;
  bool is_constant = false;
  bool allows_in_place = false;
  bool moves_axes = false;
  bool runs_on_gpu = false;
  bool allows_mixed = false;

  std::unique_ptr<Operator> (*create)() = nullptr;

  /// Whether a call with so many `positional` inputs reads the one at `index` on the host, whatever
  /// its device. Per-sample arguments come after the positional inputs, and always are.
  bool reads_on_host(int index, int positional) const {
    return index >= positional || inputs[std::min<size_t>(index, inputs.size() - 1)].is_on_host;
  }
};

}  // namespace stoker

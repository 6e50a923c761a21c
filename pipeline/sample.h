#pragma once

#include <stoker/core/random.h>
#include <stoker/pipeline/task_runner.h>
#include <stoker/pipeline/tensor_spec.h>

#include <new>
#include <string>

namespace stoker {

/// A sequence's length before truncation, after it, and after padding.
struct TokenCount {
  int64_t original = 0;
  int64_t kept = 0;
  int64_t padded = 0;
};

/// One operator's view of one sample. Every view that it returns stays valid until the stage has
/// finished with the sample.
class Sample : public TaskRunner {
 public:
  /// The number of positional inputs. Per-sample arguments are further inputs after these.
  virtual int input_count() const = 0;
  virtual const TensorSpec& input_spec(int index) const = 0;
  /// As the operator's `infer` gave it.
  virtual const TensorSpec& output_spec(int index) const = 0;

  /// Costs nothing, even if the input's elements have yet to be computed.
  virtual const Shape& input_shape(int index) const = 0;
  virtual ConstTensorView input(int index) = 0;
  /// Part of an input. If its producer can compute just that part, it does. The strides are those
  /// of a dense tensor that contains the box.
  virtual StridedView input_region(int index, const Box& box) = 0;

  /// Uninitialized memory for an output, to be filled in full.
  virtual TensorView output(int index, const Shape& shape) = 0;

  /// Whether an output goes into a batch, which is seldom in cache, rather than into scratch memory
  /// for the next operator.
  virtual bool output_is_kept(int index) const = 0;

  /// Declares an output of which any part can be computed alone, with the same bits.
  /// `compute(Sample&, const Box&, TensorView)` fills a dense tensor of the box's shape, and is
  /// never given an empty box. It may be called after `run` has returned, several times or not at
  /// all, so it must capture by value, and only what needs no destructor (`this` is fine).
  template <class Compute>
  void output_by_region(int index, const Shape& shape, const Compute& compute) {
    const Compute* kept = new (storage().allocate<Compute>(1).data()) Compute(compute);
    declare_output(index, shape, *kept);
  }

  /// Makes an output from the bytes of an input, starting `offset` bytes in. This copies only if
  /// the input would not live long enough, which `Schema::view` prevents.
  virtual void forward_input(int index, int input_index, const Shape& shape,
                             int64_t offset = 0) = 0;

  /// Makes an output from host memory that is the operator's or in `storage()`, copying it only if
  /// it must.
  virtual void output_constant(int index, const ConstTensorView& values) = 0;

  /// This operator's random numbers for this sample. Each call starts the same stream afresh.
  virtual Rng rng() const = 0;

  /// Says where the outputs came from, for users and error messages. Without this call they
  /// inherit it from the first input that has one.
  virtual void set_source(std::string source) = 0;

  /// Where an input came from. Empty if nothing has said.
  virtual std::string_view input_source(int index) const = 0;

  /// Adds to a loader's statistics, if no earlier operator of the graph does.
  virtual void count_tokens(const TokenCount& /*count*/) {}

 protected:
  using RegionFunction = FunctionRef<void(Sample&, const Box&, TensorView)>;

  Sample() = default;
  Sample(const Sample&) = default;
  ~Sample() = default;

  virtual void declare_output(int index, const Shape& shape, RegionFunction compute) = 0;
};

}  // namespace stoker

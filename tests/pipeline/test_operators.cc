#include "pipeline/test_operators.h"

#include <stoker/pipeline/reader_arguments.h>
#include <stoker/pipeline/sample_batch.h>
#include <stoker/pipeline/schema.h>

#include <algorithm>
#include <numeric>

namespace stoker::testing {

std::atomic<int64_t> ramp_elements{0};
std::atomic<int64_t> samples_read{0};

namespace {

struct Counter : ReaderArguments {
  int64_t count = 0;

  static void describe(Schema<Counter>& schema) {
    schema.required_arg("size", &Counter::count, "");
    ReaderArguments::describe(schema);
  }
  TensorSpec infer() const { return {DType::Int64}; }
  int64_t size() const { return count; }
  void read(Sample& sample, int64_t index) const {
    ++samples_read;
    sample.set_source(concat("record ", index));
    sample.output(0, {}).set(0, index);
  }
};

struct Feed : FeedArguments {
  static void describe(Schema<Feed>& schema) {
    schema.arg("blocking", &Feed::blocking, "").arg("repeat_last", &Feed::repeat_last, "");
  }
  std::optional<TensorSpec> infer() const { return std::nullopt; }
};

struct Draw {
  static void describe(Schema<Draw>& schema) { schema.random(); }
  TensorSpec infer() const { return {DType::Int64}; }
  void run(Sample& sample) const { sample.output(0, {}).set(0, sample.rng().below(1ULL << 40)); }
};

struct Ramp {
  static void describe(Schema<Ramp>& schema) { schema.input("n", ""); }
  TensorSpec infer() const { return {DType::Int64, {kUnknownExtent}}; }
  void run(Sample& sample) const {
    sample.output_by_region(0, {sample.input(0).get<int64_t>(0)},
                            [](Sample&, const Box& box, TensorView out) {
                              const std::span<int64_t> values = out.values<int64_t>();
                              std::iota(values.begin(), values.end(), box.start[0]);
                              ramp_elements += out.size();
                            });
  }
};

struct Head {
  int64_t count = 1;

  static void describe(Schema<Head>& schema) {
    schema.input("x", "").arg("count", &Head::count, "");
  }
  TensorSpec infer(const TensorSpec& in) const {
    require(in.rank() == 1, "expected one axis, but got ", in.rank());
    return {in.dtype, {count}};
  }
  void run(Sample& sample) const {
    const StridedView part = sample.input_region(0, {{0}, {count}});
    std::copy_n(part.data, count * sizeof(int64_t), sample.output(0, {count}).data);
  }
};

struct Add {
  PerSample<int64_t> amount = 1;

  static void describe(Schema<Add>& schema) {
    schema.input("x", "").arg("amount", &Add::amount, "");
  }
  TensorSpec infer(const TensorSpec& in) const { return in; }
  void run(Sample& sample) const {
    const std::span<const int64_t> in = sample.input(0).values<int64_t>();
    const std::span<int64_t> out = sample.output(0, sample.input_shape(0)).values<int64_t>();
    const int64_t added = amount(sample);
    sample.cpu().parallel_for(std::ssize(in),
                              [&](CpuContext&, int64_t i) { out[i] = in[i] + added; });
  }
};

struct FailOn {
  int64_t multiple = 1;

  static void describe(Schema<FailOn>& schema) {
    schema.input("x", "").arg("multiple", &FailOn::multiple, "");
  }
  TensorSpec infer(const TensorSpec& in) const { return {in.dtype, {1}}; }
  void run(Sample& sample) const {
    sample.output_by_region(0, {1}, [this](Sample& later, const Box&, TensorView out) {
      const auto value = later.input(0).get<int64_t>(0);
      if (value > 0 && value % multiple == 0) {
        throw DataError("it is bad");
      }
      out.set(0, value);
    });
  }
};

struct Flatten {
  static void describe(Schema<Flatten>& schema) { schema.input("x", "").view(); }
  TensorSpec infer(const TensorSpec& in) const { return {in.dtype, {kUnknownExtent}}; }
  void run(Sample& sample) const { sample.forward_input(0, 0, {sample.input_shape(0).volume()}); }
};

struct Center {
  static void describe(Schema<Center>& schema) { schema.input("x", ""); }
  TensorSpec infer(const TensorSpec& in) const { return in; }
  void run(SampleBatch& batch) const {
    const std::vector<int64_t> all = flat(batch.input(0));
    const int64_t total = std::accumulate(all.begin(), all.end(), int64_t{0});
    std::vector<Shape> shapes;
    for (const Tensor& sample : batch.input(0)) {
      shapes.push_back(sample.shape());
    }
    batch.reserve_output(0, shapes);
    batch.for_each_sample([&](Sample& sample, int index) {
      std::ranges::transform(sample.input(0).values<int64_t>(),
                             sample.output(0, shapes[index]).values<int64_t>().begin(),
                             [&](int64_t value) { return value - total; });
    });
  }
};

struct Gathered {
  static void describe(Schema<Gathered>& schema) { schema.input("x", ""); }
  TensorSpec infer(const TensorSpec& in) const { return in; }
  void run(SampleBatch& batch) const {
    batch.for_each_sample([](Sample& sample, int) { sample.output_constant(0, sample.input(0)); });
  }
};

struct Remote {
  static constexpr OperatorKind kKind = OperatorKind::External;

  static void describe(Schema<Remote>& schema) { schema.input("x", "").random(); }
  std::optional<TensorSpec> infer() const { return std::nullopt; }
};

struct RemoteReader : ReaderArguments {
  static constexpr OperatorKind kKind = OperatorKind::External;

  static void describe(Schema<RemoteReader>& schema) { ReaderArguments::describe(schema); }
  std::optional<TensorSpec> infer() const { return std::nullopt; }
  int64_t size() const { return 10; }
};

}  // namespace

const Registry& test_registry() {
  static const Registry registry = [] {
    Registry made;
    made.add(Schema<Counter>::make("counter"));
    made.add(Schema<Feed>::make("feed"));
    made.add(Schema<Draw>::make("draw"));
    made.add(Schema<Ramp>::make("ramp"));
    made.add(Schema<Head>::make("head"));
    made.add(Schema<Add>::make("add"));
    made.add(Schema<FailOn>::make("fail_on"));
    made.add(Schema<Flatten>::make("flatten"));
    made.add(Schema<Center>::make("center"));
    made.add(Schema<Gathered>::make("gathered"));
    made.add(Schema<Remote>::make("remote"));
    made.add(Schema<RemoteReader>::make("remote_reader"));
    return made;
  }();
  return registry;
}

DataNode call(std::string_view name, std::vector<DataNode> inputs, Arguments arguments) {
  return make_node(test_registry().find(name), std::move(inputs), std::move(arguments),
                   "test:1")[0];
}

std::vector<int64_t> flat(const TensorList& batch) {
  std::vector<int64_t> all;
  for (const Tensor& sample : batch) {
    std::ranges::copy(sample.values<int64_t>(), std::back_inserter(all));
  }
  return all;
}

std::vector<int64_t> take(Pipeline& pipeline, int batches, int output) {
  std::vector<int64_t> all;
  for (int batch = 0; batch < batches; ++batch) {
    std::ranges::copy(flat(pipeline.run()[output]), std::back_inserter(all));
  }
  return all;
}

TensorList scalars(const std::vector<int64_t>& values) {
  const auto* bytes = reinterpret_cast<const std::byte*>(values.data());
  return TensorList::split(Tensor::copy_of({bytes, DType::Int64, {std::ssize(values)}}));
}

}  // namespace stoker::testing

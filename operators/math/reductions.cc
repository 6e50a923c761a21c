#include <stoker/operators/define.h>
#include <stoker/operators/math/reduction_arguments.h>

namespace stoker::operators {
namespace {

using kernels::Reduction;

constexpr std::string_view summary(Reduction reduction) {
  switch (reduction) {
    case Reduction::Sum:
      return "Sums along axes. Integers are summed exactly in 64 bits, and the rest in float64.";
    case Reduction::Mean:
      return "The mean along axes, computed in float64.";
    case Reduction::Min:
      return "The least element along axes, or NaN if there is one. No elements are an error.";
    case Reduction::Max:
      return "The greatest element along axes, or NaN if there is one. No elements are an error.";
    case Reduction::MeanSquare:
      return "The mean of the squares along axes, computed in float64.";
    case Reduction::RootMeanSquare:
      return "The square root of the mean of the squares along axes, computed in float64.";
    case Reduction::Variance:
      return "The variance about a given mean along axes, computed in float64.";
    case Reduction::StdDev:
      return "The standard deviation about a given mean along axes, computed in float64.";
  }
  return {};
}

}  // namespace

template <Reduction kReduction>
struct Reduce : ReductionArguments {
  Reduce() { reduction = kReduction; }

  template <class Op>
  static void describe(Schema<Op>& schema) {
    schema.doc(summary(kReduction)).input("input", "Any tensor.").gpu();
    describe_reduction(schema);
    if constexpr (kReduction == Reduction::Variance || kReduction == Reduction::StdDev) {
      schema.input("mean", "One value, or one for each element of the output.")
          .arg("ddof", &Reduce::ddof, "The divisor is the number of elements less this.");
    }
    if constexpr (kReduction == Reduction::Sum) {
      schema.arg("dtype", &Reduce::dtype,
                 "By default uint64 for unsigned input, int64 for other integers and bool, float64 "
                 "for float64, and otherwise float32. Sums of integers wrap around in it.");
    } else if constexpr (kReduction != Reduction::Min && kReduction != Reduction::Max) {
      schema.arg("dtype", &Reduce::dtype,
                 "By default float64 for float64 input, and otherwise float32. An integer type "
                 "takes the whole part, saturated.");
    }
  }

  void run(Sample& sample) const { sample.submit(task(sample)); }
};

struct ReduceSum : Reduce<Reduction::Sum> {};
struct ReduceMean : Reduce<Reduction::Mean> {};
struct ReduceMin : Reduce<Reduction::Min> {};
struct ReduceMax : Reduce<Reduction::Max> {};
struct ReduceMeanSquare : Reduce<Reduction::MeanSquare> {};
struct ReduceRootMeanSquare : Reduce<Reduction::RootMeanSquare> {};
struct ReduceVariance : Reduce<Reduction::Variance> {};
struct ReduceStdDev : Reduce<Reduction::StdDev> {};

template OperatorSchema schema_of<ReduceSum>(std::string_view);
template OperatorSchema schema_of<ReduceMean>(std::string_view);
template OperatorSchema schema_of<ReduceMin>(std::string_view);
template OperatorSchema schema_of<ReduceMax>(std::string_view);
template OperatorSchema schema_of<ReduceMeanSquare>(std::string_view);
template OperatorSchema schema_of<ReduceRootMeanSquare>(std::string_view);
template OperatorSchema schema_of<ReduceVariance>(std::string_view);
template OperatorSchema schema_of<ReduceStdDev>(std::string_view);

}  // namespace stoker::operators

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <stoker/plugin.h>
#include <stoker/testing.h>

#include <atomic>

// The common checks must notice the faults that they are for.

namespace stoker::testing {
namespace {

struct Faulty {
  std::string fault;

  static void describe(Schema<Faulty>& schema) {
    schema.doc("Counts elements.")
        .input("data", "Anything.")
        .arg("fault", &Faulty::fault, "What to get wrong.");
  }

  TensorSpec infer() const { return {DType::Int64}; }

  void prepare() { total_ = std::make_shared<std::atomic<int64_t>>(); }

  void run(SampleBatch& batch) const {
    static std::atomic<int64_t> calls;
    batch.reserve_output(0, std::vector<Shape>(batch.size()));
    for (int index = 0; index < batch.size(); ++index) {
      batch.with_sample(index, [&](Sample& sample) {
        int64_t count = sample.input_shape(0).volume();
        if (fault == "empty" && count == 0) {
          throw std::out_of_range("no first element");
        }
        require(fault != "refusal", "nothing will do");
        count = fault == "global" ? ++calls : fault == "memory" ? * total_ += count : count;
        sample.output(0, {}).set(0, count);
      });
    }
  }

 private:
  std::shared_ptr<std::atomic<int64_t>> total_;
};

struct Undocumented : Faulty {
  static void describe(Schema<Undocumented>& schema) {
    schema.input("data", "").arg("fault", &Faulty::fault, "what to get wrong");
  }
};

class CommonChecks : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    [[maybe_unused]] static const bool is_registered = [] {
      default_registry().add<Faulty>("faulty");
      default_registry().add<Undocumented>("undocumented");
      return true;
    }();
  }

  static Example call(const char* name, const char* fault) {
    return [=](const ExampleInputs& in) { return fn(name, in.image, {{"fault", fault}}); };
  }

  static std::string faults_of(const char* name, const char* fault) {
    return concat(detail::find_faults(name, call(name, fault)));
  }
};

TEST_F(CommonChecks, FindEachKindOfFault) {
  using ::testing::HasSubstr;
  EXPECT_EQ(faults_of("faulty", "none"), "[]");
  EXPECT_THAT(faults_of("faulty", "global"), HasSubstr("differs with 4 threads"));
  EXPECT_THAT(faults_of("faulty", "global"), HasSubstr("differs after serialization"));
  EXPECT_THAT(faults_of("faulty", "memory"), HasSubstr("differs after a different batch"));
  EXPECT_THAT(faults_of("faulty", "empty"), HasSubstr("a sample with no elements"));
  EXPECT_THAT(faults_of("faulty", "refusal"), HasSubstr("nothing will do"));
  EXPECT_THAT(faults_of("undocumented", "none"), HasSubstr("its `doc`"));
  EXPECT_THAT(faults_of("undocumented", "none"), HasSubstr("the argument 'fault'"));
}

TEST_F(CommonChecks, FailTheTestOfAnExampleOfAnotherOperator) {
  EXPECT_NONFATAL_FAILURE(check_operator("flip", call("faulty", "none")), "it ends in 'faulty'");
}

TEST_F(CommonChecks, CompareValuesWithinTheTolerance) {
  const auto difference = [](auto found, auto expected, Tolerance tolerance = {}) {
    const auto batch = [](auto value) {
      const Tensor sample = Tensor::allocate(dtype_of<decltype(value)>, {});
      sample.mutable_view().set(0, value);
      return TensorList({sample});
    };
    return detail::find_difference(batch(found), batch(expected), tolerance);
  };
  EXPECT_EQ(difference(3, 4), "element 0 of sample 0 is 3, not 4");
  EXPECT_EQ(difference(3, 4, {.integer = 1}), "");
  EXPECT_NE(difference(3, 3.0F), "");
  EXPECT_EQ(difference(1.000001F, 1.0F), "");
  EXPECT_NE(difference(1.001F, 1.0F), "");
  EXPECT_EQ(difference(NAN, NAN), "");
  EXPECT_NE(difference(NAN, 1.0F), "");
  EXPECT_NE(difference(1.0F, INFINITY), "");
}

}  // namespace
}  // namespace stoker::testing

#include <dlpack/dlpack.h>
#include <stoker/pipeline/reader_arguments.h>
#include <stoker/pipeline/schema.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "c_api/c_api_testing.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Reads the numbers from 0 to 4.
struct FiveNumbers : ReaderArguments {
  int bad_index = -1;

  static void describe(Schema<FiveNumbers>& schema) {
    schema.arg("bad_index", &FiveNumbers::bad_index, "");
    ReaderArguments::describe(schema);
  }
  static int64_t size() { return 5; }
  static TensorSpec infer() { return {DType::Int32}; }
  void read(Sample& sample, int64_t index) const {
    if (index == bad_index) {
      throw DataError("a bad number");
    }
    sample.output(0, {}).set(0, index);
  }
};

struct Thrower {
  int kind = 0;

  static void describe(Schema<Thrower>& schema) { schema.arg("kind", &Thrower::kind, ""); }
  static TensorSpec infer() { return {DType::Int32}; }
  void run(Sample& /*sample*/) const {
    switch (kind) {
      case 0:
        throw std::bad_alloc();
      case 1:
        throw GpuError("no device");
      case 2:
        throw std::logic_error("a mistake");
      case 3:
        throw Error("the server is down");
      default:
        throw 3;
    }
  }
};

class CApi : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    default_registry().add(Schema<FiveNumbers>::make("five_numbers"));
    default_registry().add(Schema<Thrower>::make("thrower"));
  }

  static DataNode input(bool blocking = false) {
    return fn("external_source", {{"name", "x"}, {"blocking", blocking}, {"no_copy", true}});
  }

  static stoker_pipeline_info info_of(stoker_pipeline pipeline) {
    stoker_pipeline_info info{sizeof(info)};
    EXPECT_EQ(stoker_pipeline_get_info(pipeline, &info), STOKER_OK);
    return info;
  }

  /// The message of a call that must have failed with `expected`.
  static std::string error(stoker_status status, stoker_status expected = STOKER_ERROR_ARGUMENT) {
    EXPECT_EQ(status, expected);
    return stoker_last_error();
  }

  stoker_batch none{};
};

TEST_F(CApi, RunsAsAStreamWithOtherOptions) {
  CPipeline pipeline({fn("five_numbers") * 10}, {{"batch_size", 3}, {"seed", 7}});
  EXPECT_THAT(elements_of(output_of(pipeline.run())), ElementsAre(0, 10, 20));
  EXPECT_THAT(elements_of(output_of(pipeline.run())), ElementsAre(30, 40, 0));
  const stoker_pipeline_info info = info_of(pipeline);
  EXPECT_THAT((std::array{info.output_count, info.batch_size, info.seed, info.epoch}),
              ElementsAre(1, 3, 7, -1));
  EXPECT_THAT(error(stoker_pipeline_set_epoch(pipeline, 1)), HasSubstr("use_epochs"));
}

TEST_F(CApi, RunsByEpochs) {
  CPipeline pipeline({fn("five_numbers")});
  ASSERT_EQ(stoker_pipeline_use_epochs(pipeline, STOKER_LAST_BATCH_PAD), STOKER_OK);
  ASSERT_EQ(stoker_pipeline_set_epoch(pipeline, 4), STOKER_OK);
  pipeline.run();
  const stoker_pipeline_info info = info_of(pipeline);
  EXPECT_THAT((std::array{info.epoch, info.steps_in_epoch, info.steps_left}), ElementsAre(4, 3, 2));
  pipeline.run();
  stoker_batch_info last{sizeof(last)};
  ASSERT_EQ(stoker_batch_get_info(pipeline.run(), &last), STOKER_OK);
  EXPECT_THAT((std::array{last.sample_count, last.valid_count, last.indices[0]}),
              ElementsAre(2, 1, 4));
  EXPECT_EQ(stoker_pipeline_run(pipeline, 0, &none), STOKER_END_OF_EPOCH);
  EXPECT_THAT(elements_of(output_of(pipeline.run())), ElementsAre(0, 1));
  EXPECT_EQ(info_of(pipeline).epoch, 5);
}

TEST_F(CApi, ResumesFromACheckpoint) {
  CPipeline first({fn("five_numbers")});
  first.run();
  char* text = nullptr;
  ASSERT_EQ(stoker_pipeline_checkpoint(first, &text), STOKER_OK);
  const std::string checkpoint = text;
  std::free(text);
  CPipeline second({fn("five_numbers")});
  EXPECT_THAT(error(stoker_pipeline_restore(second, checkpoint.data(), checkpoint.size() - 1)),
              HasSubstr("cut short"));
  ASSERT_EQ(stoker_pipeline_restore(second, checkpoint.data(), checkpoint.size()), STOKER_OK);
  EXPECT_THAT(elements_of(output_of(second.run())), ElementsAre(2, 3));
}

TEST_F(CApi, FeedsCopiesOfWholeAndRaggedBatches) {
  CPipeline pipeline({input()});
  std::vector<int32_t> values{1, 2, 3, 4};
  const Shape square{2, 2};
  stoker_tensor whole = c_tensor(values, square);
  whole.layout = "NC";
  ASSERT_EQ(stoker_pipeline_feed(pipeline, "x", &whole), STOKER_OK);
  values[0] = 9;
  const stoker_tensor output = output_of(pipeline.run());
  EXPECT_THAT(elements_of(output), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(Shape(std::span(output.shape, output.rank)), square);
  EXPECT_STREQ(output.layout, "NC");

  const std::array shapes{Shape{0}, Shape{4}};
  std::array samples{c_tensor({}, shapes[0]), c_tensor(values, shapes[1])};
  samples[1].source = "second.bin";
  ASSERT_EQ(stoker_pipeline_feed_samples(pipeline, "x", samples.data(), 2), STOKER_OK);
  const stoker_batch ragged = pipeline.run();
  stoker_tensor sample{sizeof(sample)};
  EXPECT_THAT(error(stoker_batch_get_output(ragged, 0, &sample)), HasSubstr("not one tensor"));
  ASSERT_EQ(stoker_batch_get_sample(ragged, 0, 1, &sample), STOKER_OK);
  EXPECT_THAT(elements_of(sample), ElementsAre(9, 2, 3, 4));
  EXPECT_STREQ(sample.source, "second.bin");

  whole.size_bytes = 12;
  EXPECT_EQ(error(stoker_pipeline_feed(pipeline, "x", &whole)),
            "stoker_pipeline_feed: the 'size_bytes' of 'batch' is 12, but int32 elements of shape "
            "(2, 2) take 16");
}

TEST_F(CApi, AnExportSharesMemoryAndOutlivesEverything) {
  DLManagedTensor* exported = nullptr;
  {
    CPipeline pipeline({fn("five_numbers") + 1});
    const stoker_batch batch = pipeline.run();
    ASSERT_EQ(stoker_batch_export_output(batch, 0, &exported), STOKER_OK);
    stoker_tensor first{sizeof(first)};
    ASSERT_EQ(stoker_batch_get_sample(batch, 0, 0, &first), STOKER_OK);
    EXPECT_EQ(exported->dl_tensor.data, first.data);
  }
  const DLTensor& described = exported->dl_tensor;
  EXPECT_THAT((std::array<int64_t, 5>{described.device.device_type, described.dtype.code,
                                      described.dtype.bits, described.ndim, described.shape[0]}),
              ElementsAre(kDLCPU, kDLInt, 32, 1, 2));
  const void* const data = described.data;
  const Tensor imported = from_dlpack(exported);
  EXPECT_EQ(imported.view().data, data);
  EXPECT_EQ(imported.values<int32_t>()[1], 2);
}

TEST_F(CApi, EveryExceptionBecomesAStatus) {
  const std::array statuses{STOKER_ERROR_OUT_OF_MEMORY, STOKER_ERROR_GPU, STOKER_ERROR_INTERNAL,
                            STOKER_ERROR_SYSTEM, STOKER_ERROR_INTERNAL};
  for (int kind = 0; kind < std::ssize(statuses); ++kind) {
    const CPipeline pipeline({fn("thrower", {{"kind", kind}})});
    EXPECT_THAT(error(stoker_pipeline_run(pipeline, STOKER_NO_TIMEOUT, &none), statuses[kind]),
                HasSubstr("thrower (c_api_test.cc:"));
  }
  std::thread([] { EXPECT_STREQ(stoker_last_error(), ""); }).join();
}

TEST_F(CApi, ABadSampleCostsItsBatchUnlessItIsSkipped) {
  const DataNode numbers = fn("five_numbers", {{"bad_index", 1}});
  CPipeline raising({numbers});
  EXPECT_THAT(error(stoker_pipeline_run(raising, STOKER_NO_TIMEOUT, &none), STOKER_ERROR_DATA),
              HasSubstr("a bad number"));
  EXPECT_THAT(elements_of(output_of(raising.run())), ElementsAre(2, 3));
  CPipeline skipping({numbers}, {{"on_error", STOKER_ON_ERROR_SKIP}});
  EXPECT_THAT(elements_of(output_of(skipping.run())), ElementsAre(0));
  EXPECT_EQ(info_of(skipping).bad_sample_count, 1);
}

TEST_F(CApi, AWaitTimesOutOrEndsWhenAnotherThreadFeedsOrDestroys) {
  CPipeline pipeline({fn("five_numbers") + input(/*blocking=*/true)});
  ASSERT_EQ(stoker_pipeline_use_epochs(pipeline, STOKER_LAST_BATCH_DROP), STOKER_OK);
  EXPECT_EQ(stoker_pipeline_run(pipeline, 5, &none), STOKER_TIMED_OUT);
  const auto let_it_wait = [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };

  std::thread fed(
      [&] { EXPECT_THAT(elements_of(output_of(pipeline.run())), ElementsAre(10, 21)); });
  let_it_wait();
  EXPECT_EQ(info_of(pipeline).steps_left, 2);
  const std::vector<int32_t> values{10, 20};
  const Shape shape{2};
  const stoker_tensor batch = c_tensor(values, shape);
  EXPECT_EQ(stoker_pipeline_feed(pipeline, "x", &batch), STOKER_OK);
  fed.join();

  std::thread destroyed([&] { error(stoker_pipeline_run(pipeline, STOKER_NO_TIMEOUT, &none)); });
  let_it_wait();
  EXPECT_EQ(stoker_pipeline_destroy(pipeline), STOKER_OK);
  destroyed.join();
  EXPECT_THAT(error(stoker_pipeline_destroy(pipeline)), HasSubstr("it was destroyed"));
}

TEST_F(CApi, StructsOfLaterReleasesWorkUnlessTheyUseWhatIsNew) {
  struct Later {
    stoker_tensor known;
    int64_t added;
  };
  CPipeline pipeline({input()});
  const std::vector<int32_t> values{5, 6};
  const Shape shape{2};
  Later later{c_tensor(values, shape), 1};
  later.known.struct_size = sizeof(later);
  EXPECT_THAT(error(stoker_pipeline_feed(pipeline, "x", &later.known)), HasSubstr("upgrade"));
  later.added = 0;
  ASSERT_EQ(stoker_pipeline_feed(pipeline, "x", &later.known), STOKER_OK);

  const stoker_batch batch = pipeline.run();
  later = {{sizeof(later)}, -1};
  ASSERT_EQ(stoker_batch_get_output(batch, 0, &later.known), STOKER_OK);
  EXPECT_EQ(elements_of(later.known), values);
  EXPECT_EQ(later.added, 0);
  later = {};
  EXPECT_THAT(error(stoker_batch_get_output(batch, 0, &later.known)), HasSubstr("'struct_size'"));
}

TEST_F(CApi, AForkedChildIsRefusedItsParentsHandles) {
  CPipeline pipeline({fn("five_numbers")});
  ASSERT_EQ(info_of(pipeline).batch_size, 2);
  const pid_t child = fork();
  if (child == 0) {
    _exit(-stoker_pipeline_run(pipeline, STOKER_NO_TIMEOUT, &none));
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WEXITSTATUS(status), -STOKER_ERROR_ARGUMENT);
  EXPECT_THAT(elements_of(output_of(pipeline.run())), ElementsAre(0, 1));
}

}  // namespace
}  // namespace stoker::testing

#include <stoker/pipeline/executor/executor.h>

#include "pipeline/loader_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;

ExternalRequest next_request(const Pipeline& pipeline) {
  return pipeline.executor().externals().next(std::chrono::minutes(1)).value();
}

void answer(const Pipeline& pipeline, const ExternalRequest& request, ExternalAnswer given) {
  pipeline.executor().externals().answer(request.ticket, std::move(given));
}

DataNode remote_reader() { return call("remote_reader", {}, {{"name", "data"}}); }

TEST(External, IsAskedInOrderAndMayAnswerInAny) {
  const DataNode index = call("counter", {}, {{"size", 99}});
  Pipeline pipeline({call("remote", {index}, {{"name", "f"}})},
                    {.batch_size = 2, .num_threads = 4, .prefetch_queue_depth = 8});
  pipeline.executor().prefetch();
  std::vector<ExternalRequest> requests;
  for (int64_t batch = 0; batch < 8; ++batch) {
    requests.insert(requests.begin(), next_request(pipeline));
    ASSERT_THAT(flat(requests.front().inputs[0]), ElementsAre(2 * batch, 2 * batch + 1));
  }
  for (const ExternalRequest& request : requests) {
    answer(pipeline, request, {request.inputs});
  }
  EXPECT_EQ(take(pipeline, 8), up_to(16));
}

TEST(External, OnlyAReadersBadSamplesAreAskedForAgain) {
  Pipeline pipeline({remote_reader(), call("draw")},
                    {.batch_size = 3, .prefetch_queue_depth = 1, .on_error = OnError::Substitute});
  pipeline.executor().prefetch();
  const ExternalRequest first = next_request(pipeline);
  EXPECT_THAT(first.indices, ElementsAre(0, 1, 2));
  answer(pipeline, first, {{scalars({10, 12})}, {{1, "torn"}}});
  const ExternalRequest second = next_request(pipeline);
  EXPECT_THAT(second.seeds, ElementsAre(first.seeds[1]));
  answer(pipeline, second, {{scalars({77})}});
  EXPECT_THAT(take(pipeline, 1), ElementsAre(10, 77, 12));
  EXPECT_THAT(pipeline.bad_samples().recent.at(0).reason, ::testing::HasSubstr("torn"));
}

TEST(External, AnAnswerThatDoesNotFitFailsItsBatch) {
  Pipeline pipeline({remote_reader()}, {.batch_size = 2, .prefetch_queue_depth = 1});
  pipeline.executor().prefetch();
  const auto after = [&](ExternalAnswer given) {
    answer(pipeline, next_request(pipeline), std::move(given));
    try {
      pipeline.run();
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_THAT(after({{scalars({1})}}), ::testing::HasSubstr("has 1 samples, but the batch has 2"));
  EXPECT_THAT(after({}), ::testing::HasSubstr("gave 0 outputs"));
  EXPECT_THAT(after({{scalars({1})}, {{0, "torn"}}}), ::testing::HasSubstr("torn"));
  EXPECT_EQ(after({.error = std::make_exception_ptr(Error("lost"))}), "lost");
}

TEST(External, AnswersAfterASeekOrACloseAreIgnored) {
  Pipeline pipeline({remote_reader()}, {.batch_size = 1, .prefetch_queue_depth = 1});
  Loader loader(pipeline);
  loader.start_epoch();
  const ExternalRequest stale = next_request(pipeline);
  loader.set_epoch(3);
  loader.start_epoch();
  EXPECT_FALSE(pipeline.executor().externals().is_wanted(stale.ticket));
  answer(pipeline, stale, {{scalars({1})}});
  answer(pipeline, next_request(pipeline), {{scalars({2})}});
  EXPECT_THAT(flat(loader.next()->samples(0)), ElementsAre(2));

  const ExternalRequest last = next_request(pipeline);
  pipeline.executor().close();
  answer(pipeline, last, {{scalars({3})}});
  EXPECT_THAT([&] { next_request(pipeline); }, throws<ArgumentError>("closed"));
}

}  // namespace
}  // namespace stoker::testing

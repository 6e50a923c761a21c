#include <stoker/pipeline/executor/delegate.h>
#include <stoker/pipeline/executor/executor.h>

#include <thread>

#include "pipeline/loader_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

/// Serves a pipeline's requests from a delegate in this process, on several threads.
class DelegateServer {
 public:
  DelegateServer(const Pipeline& pipeline, const Graph& graph)
      : executor_(pipeline.executor()),
        requests_(executor_.delegate(/*depth=*/5)),
        delegate_(graph, pipeline.options()) {
    for (std::jthread& thread : threads_) {
      thread = std::jthread([this] { serve(); });
    }
  }
  ~DelegateServer() { executor_.close(); }

 private:
  void serve() {
    try {
      while (std::optional<ExternalRequest> request = requests_.next(std::chrono::minutes(1))) {
        requests_.answer(request->ticket, delegate_.make(request->inputs[0]));
      }
    } catch (const ArgumentError&) {
      return;  // The pipeline is closed.
    }
  }

  Executor& executor_;
  ExternalQueue& requests_;
  Delegate delegate_;
  std::array<std::jthread, 3> threads_;
};

Graph graph_with_bad_samples(int64_t size) {
  const DataNode index = call("fail_on", {shuffled(size)}, {{"multiple", 7}});
  const DataNode late = call("fail_on", {call("gathered", {index})}, {{"multiple", 5}});
  return Graph::collect({call("center", {late}), call("ramp", {index}), call("draw")});
}

/// All that a consumer sees of an abandoned epoch and of two whole ones.
std::vector<Values> observe_epochs(Pipeline& pipeline) {
  std::vector<Values> seen;
  Loader loader(pipeline, LastBatch::Pad);
  for (const int64_t steps : {int64_t{2}, loader.size(), loader.size()}) {
    loader.start_epoch();
    for (int64_t step = 0; step < steps; ++step) {
      try {
        const Batch batch = loader.next().value();
        seen.insert(seen.end(), {flat(batch.samples(0)),
                                 flat(batch.samples(1)),
                                 flat(batch.samples(2)),
                                 batch.indices,
                                 {batch.valid_count}});
      } catch (const DataError&) {
        seen.emplace_back();
      }
    }
  }
  for (const BadSample& sample : pipeline.bad_samples().recent) {
    seen.push_back({sample.epoch, sample.index});
  }
  return seen;
}

TEST(Delegation, ChangesNothingThatAConsumerSees) {
  const Graph graph = graph_with_bad_samples(30);
  for (const OnError on_error : {OnError::Raise, OnError::Skip, OnError::Substitute}) {
    const PipelineOptions options{
        .batch_size = 4, .num_threads = 3, .seed = 5, .on_error = on_error};
    Pipeline alone(graph, options);
    Pipeline helped(graph, options);
    const DelegateServer server(helped, graph);
    EXPECT_EQ(observe_epochs(helped), observe_epochs(alone));
  }
}

TEST(Delegation, ADelegateRefusesAnotherDatasetAndACutRequest) {
  const PipelineOptions options{.batch_size = 4, .seed = 5, .on_error = OnError::Skip};
  const Pipeline pipeline(graph_with_bad_samples(30), options);
  ExternalQueue& requests = pipeline.executor().delegate(/*depth=*/1);
  pipeline.executor().prefetch();
  const TensorList request = requests.next(std::chrono::minutes(1)).value().inputs[0];

  EXPECT_THAT([&] { Delegate(graph_with_bad_samples(31), options).make(request); },
              throws<ArgumentError>("found 30 samples, but an actor found 31"));
  Delegate delegate(graph_with_bad_samples(30), options);
  for (int64_t bytes = 0; bytes < request[0].shape()[0]; bytes += 12) {
    const TensorList cut({request[0].alias(0, DType::UInt8, {bytes}, {})});
    EXPECT_THAT([&] { delegate.make(cut); }, throws<Error>("damaged"));
  }
  delegate.close();
  EXPECT_THAT([&] { delegate.make(request); }, throws<ArgumentError>("closed"));
}

TEST(Delegation, AnswersWaitUntilTheyAreAdmitted) {
  Delegation delegation;
  Values continued;
  delegation.admit_before(1);
  for (int64_t batch = 0; batch < 4; ++batch) {
    delegation.post(batch, {}, [&, batch](const ExternalAnswer&) { continued.push_back(batch); });
    delegation.requests().answer(delegation.requests().next({}).value().ticket, {});
  }
  EXPECT_EQ(continued, up_to(1));
  delegation.admit_before(3);
  EXPECT_EQ(continued, up_to(3));
  delegation.cancel();
  delegation.admit_before(9);
  EXPECT_EQ(continued, up_to(3));
}

}  // namespace
}  // namespace stoker::testing

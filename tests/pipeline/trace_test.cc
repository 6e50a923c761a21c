#include <stoker/pipeline/trace.h>
#include <stoker/pipeline/tracing/recording.h>

#include <unistd.h>

#include <fstream>
#include <thread>

#include "pipeline/test_operators.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

Track::Total total_named(const Recorded& recorded, std::string_view name) {
  Track::Total sum;
  for (const Track& track : recorded.tracks) {
    for (const Track::Total& total : track.totals) {
      if (total.label.name == name) {
        sum.count += total.count;
        sum.duration += total.duration;
        sum.self += total.self;
        sum.blocked += total.blocked;
      }
    }
  }
  return sum;
}

TEST(Trace, ARegionsTimeIsItsProducersAndNotItsConsumers) {
  Recording recording(1000);
  {
    const DataNode length = call("add", {call("counter", {}, {{"size", 4}})}, {{"amount", 9}});
    Pipeline pipeline({call("head", {call("ramp", {length})}, {{"count", 5}})}, {1, 1});
    take(pipeline, 4);
  }
  const Recorded recorded = recording.stop();
  int pulls = 0;
  for (const Track& track : recorded.tracks) {
    const auto name_of = [&](size_t at) { return track.totals[track.events[at].total].label.name; };
    for (size_t at = 1; at < track.events.size(); ++at) {
      if (name_of(at) == "head") {
        const Track::Event& head = track.events[at];
        const Track::Event& region = track.events[at - 1];
        ASSERT_EQ(name_of(at - 1), "ramp");
        EXPECT_GE(region.start, head.start);
        EXPECT_EQ(head.self, head.duration - region.duration);
        ++pulls;
      }
    }
  }
  EXPECT_GE(pulls, 4);
  EXPECT_EQ(total_named(recorded, "ramp").count, 2 * pulls);
}

TEST(Trace, TotalsGoOnAfterTheEventsAreCut) {
  Recording recording(3);
  for (int count = 0; count < 10; ++count) {
    const Span span({.name = "step"});
  }
  const Recorded recorded = recording.stop();
  EXPECT_EQ(recorded.tracks.at(0).events.size(), 3);
  EXPECT_EQ(recorded.dropped, 7);
  EXPECT_EQ(total_named(recorded, "step").count, 10);
}

TEST(Trace, LeavesOutWhatBeganBeforeIt) {
  std::optional<Span> early;
  const int64_t before = trace_clock() - 1;
  {
    const Recording earlier(10);
    early.emplace(Subject{.name = "early"});
  }
  Recording recording(10);
  early.reset();
  record_since(before, {.name = "early"});
  record_since(trace_clock(), {.name = "late"});
  const Recorded recorded = recording.stop();
  EXPECT_EQ(total_named(recorded, "early").count, 0);
  EXPECT_EQ(total_named(recorded, "late").count, 1);
}

TEST(Trace, NoticesThatAReaderSlept) {
  Recording recording(10);
  {
    const Span span({.activity = Activity::Reader, .name = "slow"});
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const Track::Total slow = total_named(recording.stop(), "slow");
  EXPECT_GT(slow.blocked, 0);
  EXPECT_EQ(slow.blocked, slow.duration);
}

TEST(Trace, MayStartAndStopWhileAPipelineRuns) {
  const DataNode ramps = call("ramp", {call("counter", {}, {{"size", 37}})});
  const DataNode output = call("center", {call("add", {ramps})});
  Pipeline reference({output}, {8, 1, 1});
  const std::vector<int64_t> expected = take(reference, 40);

  std::jthread toggler([](const std::stop_token& done) {
    while (!done.stop_requested()) {
      Recording recording(50);
      std::this_thread::yield();
      recording.stop();
    }
  });
  Pipeline pipeline({output}, {8, 8, 1, 4});
  EXPECT_EQ(take(pipeline, 40), expected);
}

TEST(Trace, WritesItsFileWhenItEnds) {
  const std::string file = concat(::testing::TempDir(), "stoker-trace-", getpid(), ".json");
  {
    const Trace trace(file);
    EXPECT_THAT([&] { const Trace second(file); }, throws<ArgumentError>("another trace"));
    Pipeline({call("counter", {}, {{"size", 4}})}, {2, 1}).run();
    EXPECT_FALSE(std::filesystem::exists(file));
  }
  std::ifstream stream(file);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  std::filesystem::remove(file);
  EXPECT_THAT(text, ::testing::HasSubstr(R"("cat":"reader","name":"counter")"));
  EXPECT_THAT(text, ::testing::EndsWith("\"dropped_events\":0}}\n"));
}

}  // namespace
}  // namespace stoker::testing

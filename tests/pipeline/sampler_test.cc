#include <stoker/pipeline/argument.h>
#include <stoker/pipeline/order/sampler.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <thread>

#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::UnorderedElementsAreArray;
using Values = std::vector<int64_t>;
using Reals = std::vector<double>;

template <class T>
Tensor tensor(const std::vector<T>& values) {
  return numbers_of(*ArgumentValue(values).constant());
}

std::shared_ptr<const Sampler> sampler(int64_t size, const ReaderArguments& arguments,
                                       uint64_t key = 1, int batch_size = 4) {
  arguments.check_order();
  return make_sampler(size, arguments, key, batch_size);
}

Values read(const std::shared_ptr<const Sampler>& order, int64_t first_epoch = 0, int epochs = 1) {
  Values all;
  for (int64_t epoch = first_epoch; epoch < first_epoch + epochs; ++epoch) {
    for (int64_t position = 0; position < order->length(); ++position) {
      all.push_back(order->index_at(epoch, position));
    }
  }
  return all;
}

std::vector<Values> batches_of(const std::shared_ptr<const Sampler>& order, int64_t epoch = 0) {
  const Values all = read(order, epoch);
  const Values boundaries = *order->batches(epoch);
  std::vector<Values> batches;
  for (size_t batch = 1; batch < boundaries.size(); ++batch) {
    batches.emplace_back(all.begin() + boundaries[batch - 1], all.begin() + boundaries[batch]);
  }
  return batches;
}

Values sorted(Values values) {
  std::ranges::sort(values);
  return values;
}

Values count_to(int64_t end) {
  Values all(end);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Each index's count is within four deviations of its binomial mean.
void expect_frequencies(const Values& draws, const Reals& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (int64_t index = 0; index < std::ssize(weights); ++index) {
    const double chance = weights[index] / total;
    const double mean = chance * static_cast<double>(draws.size());
    EXPECT_NEAR(std::ranges::count(draws, index), mean, 4 * std::sqrt(mean * (1 - chance)))
        << "index " << index;
  }
}

Values varied_lengths(int64_t count) {
  Values lengths = count_to(count);
  std::ranges::transform(lengths, lengths.begin(), [](int64_t index) { return index * 37 % 101; });
  return lengths;
}

TEST(Indices, AreReadAsListedOrShuffled) {
  const Values listed{7, 2, 2, 9, 0, 4, 5, 1};
  EXPECT_EQ(read(sampler(10, {.indices = tensor(listed)}), 3), listed);
  const auto shuffled = sampler(10, {.random_shuffle = true, .indices = tensor(listed)});
  EXPECT_THAT(read(shuffled), UnorderedElementsAreArray(listed));
  EXPECT_NE(read(shuffled, 0), read(shuffled, 1));
}

TEST(Split, PartsAreDisjointAndCompleteWhateverTheKeyOrEpoch) {
  const Reals cuts{0, 0.7, 0.85, 1};
  for (const int64_t size : {7, 64, 100, 257}) {
    Values all;
    for (int part = 0; part < 3; ++part) {
      const ReaderArguments arguments{.random_shuffle = part == 0,
                                      .split = Reals{cuts[part], cuts[part + 1]}};
      const Values own = read(sampler(size, arguments, part), part);
      EXPECT_NEAR(own.size(), (cuts[part + 1] - cuts[part]) * size, 1);
      EXPECT_EQ(sorted(own), sorted(read(sampler(size, arguments, 99), 5)));
      all.insert(all.end(), own.begin(), own.end());
    }
    EXPECT_EQ(sorted(all), count_to(size));
  }
}

TEST(Split, TheSeedGivesEverySampleTheSameChance) {
  Values held_out;
  for (int seed = 0; seed < 3000; ++seed) {
    held_out.push_back(read(sampler(10, {.split = Reals{0.9, 1}, .split_seed = seed}))[0]);
  }
  expect_frequencies(held_out, Reals(10, 1));
}

TEST(Split, TakesNoMemoryForAHugeDataset) {
  constexpr int64_t kSize = int64_t{1} << 50;
  const auto order = sampler(kSize, {.random_shuffle = true, .split = Reals{0.25, 1}});
  EXPECT_EQ(order->length(), kSize / 4 * 3);
  EXPECT_LT(order->index_at(1000, order->length() - 1), kSize);
}

TEST(SamplesPerEpoch, CutsEpochsFromWholePasses) {
  const Values stream = read(sampler(10, {.random_shuffle = true}), 0, 6);
  EXPECT_EQ(read(sampler(10, {.random_shuffle = true, .samples_per_epoch = 4}), 0, 15), stream);
  EXPECT_EQ(read(sampler(10, {.random_shuffle = true, .samples_per_epoch = 15}), 0, 4), stream);
}

TEST(Weights, GiveTheExpectedFrequencies) {
  const Reals weights{5, 0, 1, 0.25, 12, 3, 0, 3};
  for (const double scale : {1.0, 1e307, 1e-310}) {
    Reals scaled = weights;
    std::ranges::for_each(scaled, [&](double& weight) { weight *= scale; });
    const auto order = sampler(8, {.sample_weights = tensor(scaled), .samples_per_epoch = 20000});
    expect_frequencies(read(order, 0, 2), weights);
    EXPECT_NE(read(order, 0), read(order, 1));
  }
}

TEST(Weights, BalanceTheClassesOfWhatIsSelected) {
  const ReaderArguments arguments{.indices = tensor(Values{0, 1, 2, 5, 6, 7}),
                                  .sample_weights = tensor(Reals{1, 1, 2, 1, 1, 9, 1, 3}),
                                  .balance_classes = true,
                                  .samples_per_epoch = 30000,
                                  .label_of = [](int64_t index) { return index / 3 - 1; }};
  expect_frequencies(read(sampler(8, arguments)), {0.25, 0.25, 0.5, 0, 0, 1, 0.25, 0.75});
}

TEST(Weights, NeverLeaveTheSplit) {
  ReaderArguments arguments{.split = Reals{0, 0.5}};
  const Values part = read(sampler(20, arguments));
  arguments.sample_weights = tensor(Reals(20, 1));
  const Values draws = read(sampler(20, arguments), 0, 50);
  EXPECT_THAT(std::set(draws.begin(), draws.end()), UnorderedElementsAreArray(part));
}

TEST(Buckets, SortWindowsAndKeepToTheBudget) {
  ReaderArguments arguments{.sample_lengths = tensor(Values{5, 1, 30, 2, 6, 0, 3, 3, 4}),
                            .max_tokens = 12};
  using BatchIndices = std::vector<Values>;
  EXPECT_EQ(batches_of(sampler(9, arguments)), (BatchIndices{{5, 1, 3, 6}, {7, 8}, {0, 4}, {2}}));
  arguments.max_length = 4;
  EXPECT_EQ(batches_of(sampler(9, arguments)), (BatchIndices{{5, 1, 3, 6}, {7, 0, 2}, {4, 8}}));
  arguments.max_length.reset();
  arguments.bucket_window = 1;
  EXPECT_EQ(batches_of(sampler(9, arguments)),
            (BatchIndices{{1, 3}, {0}, {2}, {5, 6, 7}, {4}, {8}}));
  arguments.bucket_window = 0;
  EXPECT_EQ(batches_of(sampler(9, arguments)), (BatchIndices{{0, 1}, {2}, {3, 4}, {5, 6, 7}, {8}}));
}

TEST(Buckets, CoverEachEpochWithLittlePadding) {
  const Values lengths = varied_lengths(1003);
  for (const auto budget : {std::optional<int64_t>(), std::optional<int64_t>(90)}) {
    const ReaderArguments arguments{.random_shuffle = true,
                                    .sample_lengths = tensor(lengths),
                                    .max_tokens = budget,
                                    .bucket_window = 40};
    const auto order = sampler(1003, arguments, 1, 8);
    EXPECT_EQ(sorted(read(order, 2)), count_to(1003));
    EXPECT_NE(read(order, 2), read(order, 3));
    Values widths;
    int64_t padded = 0;
    for (const Values& batch : batches_of(order, 2)) {
      widths.push_back(lengths[std::ranges::max(batch, {}, [&](int64_t i) { return lengths[i]; })]);
      padded += widths.back() * std::ssize(batch);
      EXPECT_LE(batch.size(), 8U);
      EXPECT_TRUE(!budget || batch.size() == 1 || widths.back() * std::ssize(batch) <= *budget);
    }
    EXPECT_LT(padded, 1.06 * std::reduce(lengths.begin(), lengths.end()));
    EXPECT_FALSE(std::is_sorted(widths.begin(), widths.begin() + 10));
    EXPECT_TRUE(budget || (widths.size() == 126 && batches_of(order).back().size() == 3));
  }
}

TEST(Buckets, AnswerManyThreadsAboutManyEpochs) {
  const ReaderArguments arguments{
      .random_shuffle = true, .sample_lengths = tensor(varied_lengths(40)), .max_tokens = 200};
  const auto shared = sampler(40, arguments);
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int first = 0; first < 6; ++first) {
    threads.emplace_back(
        [&, first] { EXPECT_EQ(read(shared, first, 8), read(sampler(40, arguments), first, 8)); });
  }
}

TEST(Mixing, KeepsProportionsAndEachSourcesPasses) {
  const ReaderArguments source;
  const Values sizes{5, 40, 9, 13};
  const Reals weights{0.5, 0.03, 0, 0.47};
  ReaderArguments mix{.random_shuffle = true, .samples_per_epoch = 7};
  for (int number = 0; number < 4; ++number) {
    mix.mixed_sources.push_back({&source, sizes[number], weights[number]});
  }
  const Values stream = read(sampler(67, mix), 0, 500);
  int64_t first = 0;
  for (int number = 0; number < 4; first += sizes[number++]) {
    Values own;
    for (int64_t serial = 0; serial < std::ssize(stream); ++serial) {
      if (stream[serial] >= first && stream[serial] < first + sizes[number]) {
        own.push_back(stream[serial] - first);
      }
      ASSERT_NEAR(own.size(), weights[number] * (serial + 1), 2);
    }
    std::set<Values> passes;
    for (auto pass = own.begin(); own.end() - pass >= sizes[number]; pass += sizes[number]) {
      passes.emplace(pass, pass + sizes[number]);
      EXPECT_EQ(sorted({pass, pass + sizes[number]}), count_to(sizes[number]));
    }
    EXPECT_EQ(passes.size() > 1, weights[number] > 0);
  }
}

TEST(Mixing, WithoutWeightsReadsEverySampleOnce) {
  const ReaderArguments all;
  const ReaderArguments some{.indices = tensor(Values{0, 1, 2})};
  const auto order = sampler(37, {.mixed_sources = {{&all, 7}, {&all, 20}, {&some, 10}}});
  EXPECT_EQ(sorted(read(order, 0)), count_to(30));
  EXPECT_EQ(sorted(read(order, 1'000'000'000)), count_to(30));
}

TEST(Mixing, GivesEveryShardEverySource) {
  const ReaderArguments source;
  const Values stream = read(sampler(2, {.mixed_sources = {{&source, 1}, {&source, 1}}}), 0, 4000);
  Values first_of_two;
  for (size_t position = 0; position < stream.size(); position += 2) {
    first_of_two.push_back(stream[position]);
  }
  expect_frequencies(first_of_two, {1, 1});
}

TEST(Samplers, FingerprintsTellEveryOrderApart) {
  const ReaderArguments plain;
  const Tensor rising = tensor(Values{1, 2, 3, 4});
  const Tensor falling = tensor(Values{4, 3, 2, 1});
  const std::vector<ReaderArguments> all{
      {},
      {.random_shuffle = true},
      {.indices = tensor(Values{0, 1})},
      {.indices = tensor(Values{1, 0})},
      {.split = Reals{0, 0.5}},
      {.split = Reals{0.5, 1}},
      {.split = Reals{0.5, 1}, .split_seed = 1},
      {.sample_weights = rising},
      {.sample_weights = falling},
      {.sample_weights = rising, .samples_per_epoch = 3},
      {.balance_classes = true, .label_of = [](int64_t index) { return index / 3; }},
      {.balance_classes = true, .label_of = [](int64_t index) { return index / 2; }},
      {.samples_per_epoch = 3},
      {.sample_lengths = rising},
      {.sample_lengths = falling},
      {.sample_lengths = rising, .max_tokens = 4},
      {.sample_lengths = rising, .max_length = 2},
      {.sample_lengths = rising, .bucket_window = 0},
      {.random_shuffle = true, .sample_lengths = rising},
      {.mixed_sources = {{&plain, 2, 1}, {&plain, 2, 1}}},
      {.mixed_sources = {{&plain, 2, 1}, {&plain, 2, 3}}},
      {.mixed_sources = {{&plain, 1, 1}, {&plain, 3, 1}}}};
  std::set<uint64_t> seen;
  for (const ReaderArguments& arguments : all) {
    const uint64_t fingerprint = sampler(4, arguments)->fingerprint();
    EXPECT_TRUE(seen.insert(fingerprint).second) << "entry " << &arguments - all.data();
    EXPECT_EQ(fingerprint != sampler(4, arguments, 2)->fingerprint(), arguments.is_shuffled());
    EXPECT_EQ(fingerprint != sampler(4, arguments, 1, 2)->fingerprint(),
              arguments.sample_lengths.has_value());
  }
}

// These record the present orders. If one changes, saved checkpoints would resume wrongly.
TEST(Samplers, OrdersNeverChange) {
  const ReaderArguments plain;
  const Tensor numbers = tensor(Values{3, 1, 4, 1, 5, 9, 2, 6});
  const auto second_epoch = [](const ReaderArguments& arguments) {
    return concat(read(sampler(8, arguments), 1));
  };
  EXPECT_EQ(second_epoch({.random_shuffle = true}), "[4, 3, 1, 0, 7, 6, 2, 5]");
  EXPECT_EQ(second_epoch({.split = Reals{0, 0.75}}), "[6, 4, 7, 2, 5, 1]");
  EXPECT_EQ(second_epoch({.sample_weights = numbers}), "[6, 5, 0, 4, 5, 5, 5, 5]");
  EXPECT_EQ(second_epoch({.random_shuffle = true, .sample_lengths = numbers, .max_tokens = 9}),
            "[0, 2, 7, 4, 5, 3, 1, 6]");
  EXPECT_EQ(
      second_epoch({.random_shuffle = true, .mixed_sources = {{&plain, 3, 2}, {&plain, 5, 1}}}),
      "[0, 5, 0, 2, 1, 4, 0, 1]");
}

TEST(Samplers, RefuseWhatCannotWork) {
  const auto expect = [](const ReaderArguments& arguments, const char* message) {
    EXPECT_THAT([&] { sampler(3, arguments); }, throws<ArgumentError>(message));
  };
  expect({.indices = tensor(Values{})}, "'indices' is empty");
  expect({.indices = tensor(Values{0, 3})}, "'indices' at entry 1: expected a number from 0 to 2");
  expect({.indices = tensor(Reals{0.5})}, "whole number");
  expect({.indices = tensor(Values{1, 1}), .split = Reals{0, 0.5}}, "has 1 more than once");
  expect({.split = Reals{0.9}}, "two rising fractions");
  expect({.split = Reals{0, NAN}}, "two rising fractions");
  expect({.split = Reals{0.9, 1}}, "none of the 3 samples");
  expect({.split_seed = 1}, "without 'split'");
  expect({.sample_weights = tensor(Reals{1, 1})}, "the dataset has 3 samples");
  expect({.sample_weights = tensor(Reals{1, -1, 1})}, "entry 1 is -1");
  expect({.sample_weights = tensor(Reals{1, 1, INFINITY})}, "entry 2 is inf");
  expect({.sample_weights = tensor(Reals{0, 0, 0})}, "is 0 for every sample");
  expect({.balance_classes = true}, "needs each sample's class");
  expect({.samples_per_epoch = 0}, "'samples_per_epoch' must be at least 1");
  expect({.sample_lengths = tensor(Values{1, 2, -1})}, "'sample_lengths' at entry 2");
  expect({.max_tokens = 5}, "need 'sample_lengths'");
}

}  // namespace
}  // namespace stoker::testing

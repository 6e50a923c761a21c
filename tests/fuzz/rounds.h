#pragma once

#include <stoker/core/function_ref.h>

#include <random>
#include <string>

// The program that has these runs as if the machine had 16 MiB, so that a tensor which a mutation
// makes huge is refused instead of filled.

namespace stoker::testing {

/// The random choices of one round.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine(seed) {}

  int below(int64_t bound) { return static_cast<int>(engine() % bound); }
  bool one_in(int count) { return below(count) == 0; }

  template <class Items>
  auto pick(const Items& items) {
    return items[below(std::ssize(items))];
  }
  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(std::ssize(items))];
  }

  std::mt19937_64 engine;
};

/// Says what the round is about to try, for the report of a failure.
void announce(std::string what);

/// Whether `attempt` throws nothing. The test fails if it throws anything but an `Error`, throws
/// `InternalError`, or asks `new` for over 256 MiB.
bool succeeds(FunctionRef<void()> attempt);

/// Attempts `play` for `count` seeded rounds, in an empty folder, and returns how many succeeded. A
/// round that hangs ends the process.
///
/// STOKER_FUZZ_FACTOR multiplies the rounds, gives other ones, and prints what each announces, so
/// that the last line names a crash. STOKER_FUZZ_FIRST_ROUND skips those before it.
int64_t play_rounds(int64_t count, FunctionRef<void(Dice&)> play);

}  // namespace stoker::testing

#pragma once

#include <gtest/gtest.h>
#include <stoker/core/error.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <string>

namespace stoker::testing {

/// One to three random edits of the kinds that break parsers.
inline std::string mutated(std::string bytes, std::mt19937_64& random) {
  constexpr uint64_t kEdges[] = {0,
                                 1,
                                 0x7F,
                                 0x80,
                                 0xFF,
                                 0x7FFF,
                                 0xFFFF,
                                 0x7FFFFFFF,
                                 0x80000000,
                                 0xFFFFFFFF,
                                 ~uint64_t{0} >> 1,
                                 ~uint64_t{0}};
  for (uint64_t edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    // Headers are at the start, and indexes at the end.
    const size_t reach = random() % 2 == 0 ? bytes.size() : std::min<size_t>(bytes.size(), 160);
    const size_t at = random() % 4 == 0 ? bytes.size() - 1 - random() % reach : random() % reach;
    const size_t length = std::min<size_t>(size_t{1} << random() % 4, bytes.size() - at);
    const uint64_t edge = kEdges[random() % std::size(kEdges)];
    const bool is_big_endian = random() % 2 == 0;
    switch (random() % 8) {
      case 0:
        bytes.resize(at);
        break;
      case 1:
        bytes.erase(at, length);
        break;
      case 2:
        bytes.insert(at, bytes.substr(random() % bytes.size(), length));
        break;
      case 3:
      case 4:
        for (size_t i = 0; i < length; ++i) {
          bytes[at + i] = static_cast<char>(edge >> 8 * (is_big_endian ? length - 1 - i : i));
        }
        break;
      case 5:
        bytes[at] = bytes[random() % bytes.size()];
        break;
      default:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << random() % 8));
    }
  }
  return bytes;
}

/// Gives `parse` the valid `original`, and then `rounds` seeded mutations of it. It must accept the
/// first, and accept or refuse each of the others with a `DataError` or an `ArgumentError`.
/// STOKER_FUZZ_FACTOR multiplies the rounds, and gives other mutations.
template <class Parse>
void fuzz(const std::string& original, int64_t rounds, const Parse& parse) {
  ASSERT_NO_THROW(parse(original));
  const char* const setting = std::getenv("STOKER_FUZZ_FACTOR");
  const int64_t factor = setting == nullptr ? 1 : std::stoll(setting);
  std::mt19937_64 random(factor);
  int64_t refused = 0;
  for (int64_t round = 0; round < rounds * factor; ++round) {
    try {
      parse(mutated(original, random));
    } catch (const DataError&) {
      ++refused;
    } catch (const ArgumentError&) {
      ++refused;
    } catch (const std::exception& error) {
      FAIL() << "round " << round << ": " << error.what();
    }
  }
  EXPECT_GT(refused, 0) << "the mutations never reached a check";
}

}  // namespace stoker::testing

#include <gmock/gmock.h>
#include <lmdb.h>
#include <stoker/core/error.h>
#include <stoker/core/warning.h>
#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/kernels/jpeg/lookups.h>
#include <stoker/kernels/jpeg/store/descriptor.h>
#include <stoker/kernels/jpeg/store/index_store.h>
#include <sys/file.h>

#include <fstream>
#include <random>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace stoker::kernels::jpeg {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::chrono::seconds kPatience{60};

FileKey key_of(uint32_t number) {
  return FileKey::of({reinterpret_cast<const uint8_t*>(&number), sizeof(number)});
}

// Some are empty, most fit in a leaf, and some take several pages.
KnownFile index_of(uint32_t number) {
  const size_t count = number % 5 == 0 ? 0 : key_of(number).low % (number % 8 == 1 ? 900 : 12);
  IndexEntry entry{};
  entry.set_position(number);
  return std::make_shared<std::vector<IndexEntry>>(count, entry);
}

KnownFiles files_of(uint32_t first, uint32_t count) {
  KnownFiles files;
  for (uint32_t number = first; number < first + count; ++number) {
    files.emplace(key_of(number), index_of(number));
  }
  return files;
}

bool is_right(const KnownFile& known, uint32_t number) {
  return known && *known == *index_of(number);
}

class IndexStoreTest : public ::testing::Test {
 protected:
  ~IndexStoreTest() override {
    set_warning_handler(handler_before);
    fs::remove_all(path);
  }

  std::string read(const char* name) const {
    std::ostringstream contents;
    contents << std::ifstream(path / name).rdbuf();
    return contents.str();
  }

  void write(const char* name, const std::string& contents) const {
    fs::create_directories(path);
    fs::remove(path / name);
    std::ofstream(path / name) << contents;
  }

  const fs::path path = ::testing::TempDir() + concat("stoker_index_", getpid());
  const IndexDirectory directory{path};
  std::vector<std::string> warnings;
  const WarningHandler handler_before =
      set_warning_handler([this](const Warning& warning) { warnings.push_back(warning.message); });
};

// Written as the manual describes it, with none of the store's code. It must never be changed.
TEST_F(IndexStoreTest, ReadsVersion1) {
  std::string key = "\x01\x02\x03\x04\x05\x06\x07\x08\x11\x12\x13\x14\x15\x16\x17\x18";
  const std::string entries = "\x78\x56\x34\x12\x01\x01\xFE\xFF\x34\x12";
  const uint64_t seed = XXH3_64bits_withSeed(key.data(), 16, 1);
  const uint64_t checksum = XXH3_64bits_withSeed(entries.data(), 10, seed);
  std::string value;
  for (int shift = 0; shift < 64; shift += 8) {
    value += static_cast<char>(checksum >> shift);
  }
  value += entries;

  write("format", "stoker-jpeg-index 1\n");
  MDB_env* environment = nullptr;
  MDB_txn* transaction = nullptr;
  MDB_dbi records = 0;
  MDB_val stored_key = {key.size(), key.data()};
  MDB_val stored_value = {value.size(), value.data()};
  ASSERT_EQ(mdb_env_create(&environment), 0);
  ASSERT_EQ(mdb_env_open(environment, path.c_str(), 0, 0666), 0);
  ASSERT_EQ(mdb_txn_begin(environment, nullptr, 0, &transaction), 0);
  ASSERT_EQ(mdb_dbi_open(transaction, nullptr, 0, &records), 0);
  ASSERT_EQ(mdb_put(transaction, records, &stored_key, &stored_value, 0), 0);
  key[0] = 0;
  ASSERT_EQ(mdb_put(transaction, records, &stored_key, &stored_value, 0), 0);
  ASSERT_EQ(mdb_txn_commit(transaction), 0);
  mdb_env_close(environment);

  const auto store = IndexStore::open(path);
  const KnownFile known = store->find({.low = 0x0807060504030201, .high = 0x1817161514131211});
  ASSERT_TRUE(known && known->size() == 1);
  EXPECT_EQ(known->front().position(), 0x12345678);
  EXPECT_THAT(known->front().predictors, ElementsAre(257, -2, 0x1234));
  EXPECT_THAT(warnings, ElementsAre());

  // The same value under another key.
  EXPECT_EQ(store->find({.low = 0x0807060504030200, .high = 0x1817161514131211}), nullptr);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("fails its checksum")));
}

TEST_F(IndexStoreTest, WhatLmdbWritesIsNeverTakenForDamage) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  uint32_t count = 0;
  for (int batch = 0; batch < 40; ++batch) {
    // Large batches free so many pages that their list overflows. Some records are replaced.
    const uint32_t first = count - std::min<uint32_t>(count, random() % 100);
    const uint32_t size = 1 + random() % (batch % 4 == 0 ? 2000 : 20);
    ASSERT_EQ(directory.write(files_of(first, size), kPatience), std::nullopt);
    count = std::max(count, first + size);
  }
  EXPECT_EQ(directory.size().files, count);
  for (uint32_t number = 0; number < count; number += 3) {
    ASSERT_TRUE(is_right(directory.find(key_of(number)), number)) << number;
  }
  EXPECT_EQ(directory.find(key_of(count)), nullptr);
}

void spoil(std::string& data, std::mt19937& random) {
  const size_t page = random() % (data.size() / 4096) * 4096;
  const auto flip = [&](size_t at) { data[at] = static_cast<char>(data[at] ^ 1 << random() % 8); };
  switch (random() % 8) {
    case 0:
      return data.resize(random() % data.size());
    case 1:
      return void(data.replace(page, 4096, 4096, '\0'));
    case 2:  // As a write that was lost or misdirected would.
      return void(
          data.replace(page + 8, 4088, data, random() % (data.size() / 4096) * 4096 + 8, 4088));
    case 3:
      return flip(random() % 2 * 4096 + random() % 152);
    case 4:
      return flip(page + random() % 32);
    default:  // Nodes are at the end of a page.
      return flip(page + 4095 - random() % (64 << random() % 7));
  }
}

// Other values of --gtest_random_seed try other damage.
TEST_F(IndexStoreTest, DamageIsNeverReadAsAnIndexNorWrittenTo) {
  constexpr uint32_t kCount = 150;
  for (uint32_t first = 0; first < kCount; first += 30) {
    directory.write(files_of(first, 30), kPatience);
  }
  const std::string sound = read("data.mdb");
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  for (int trial = 0; trial < 100; ++trial) {
    std::string data = sound;
    spoil(data, random);
    write("data.mdb", data);
    KnownFiles lost = files_of(kCount, 40);
    for (uint32_t number = 0; number < kCount; ++number) {
      KnownFile known;
      try {
        known = directory.find(key_of(number));
      } catch (const DataError&) {
        lost.emplace(key_of(number), index_of(number));
      }
      ASSERT_TRUE(!known || is_right(known, number)) << trial;
    }
    directory.write(lost, kPatience);
    for (const auto& [key, known] : lost) {
      ASSERT_EQ(*directory.find(key), *known) << trial;
    }
  }
}

TEST_F(IndexStoreTest, ReadersNeedNoLockWhileOthersWrite) {
  directory.write(files_of(0, 500), kPatience);
  std::atomic<int> writing = 2;
  const auto add = [&](uint32_t first) {
    const auto store = IndexStore::open(path);
    for (uint32_t number = first; number < first + 300; ++number) {
      store->add(key_of(number), index_of(number));
      EXPECT_TRUE(is_right(store->find(key_of(number)), number));
      if (number % 10 == 0) {
        store->flush();
      }
    }
    --writing;
  };
  const auto store = IndexStore::open(path);
  {
    const std::jthread one(add, 500);
    const std::jthread other(add, 800);
    for (uint32_t i = 0; writing > 0; ++i) {
      const KnownFile known = store->find(key_of(i % 500));
      ASSERT_TRUE(!known || is_right(known, i % 500));
    }
  }
  EXPECT_EQ(store->size().files, 1100);
  EXPECT_THAT(warnings, ElementsAre());
}

TEST_F(IndexStoreTest, AStuckWriterHoldsUpNoOneForLong) {
  directory.write(files_of(0, 1), kPatience);
  const Descriptor lock(path / "lock", O_RDWR);
  ASSERT_EQ(flock(lock.number(), LOCK_EX), 0);
  EXPECT_TRUE(is_right(directory.find(key_of(0)), 0));
  EXPECT_THROW(directory.write(files_of(1, 1), std::chrono::milliseconds(10)),
               IndexDirectory::Busy);
}

TEST_F(IndexStoreTest, WhatIsNotItsOwnIsLeftUntouched) {
  for (const auto& [name, contents, cause] :
       {std::tuple("format", "stoker-jpeg-index 2\n", "version 2 of the format"),
        std::tuple("format", "stoker-jpeg-index 1", "is damaged"),
        std::tuple("data.mdb", "a dataset", "not Stoker's")}) {
    fs::remove_all(path);
    warnings.clear();
    write(name, contents);
    const auto store = IndexStore::open(path);
    store->add(key_of(1), index_of(1));
    store->flush();
    EXPECT_EQ(store->find(key_of(1)), nullptr);
    EXPECT_THROW(directory.write(files_of(0, 1), kPatience), Error);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(cause)));
    EXPECT_EQ(std::distance(fs::directory_iterator(path), {}), 1);
    EXPECT_EQ(read(name), contents);
  }
}

TEST_F(IndexStoreTest, ACacheLooksInItWithoutCopying) {
  {
    IndexCache writer;
    writer.set_directory(path);
    writer.keep(key_of(0), *index_of(0));
    writer.keep(key_of(1), *index_of(1));
  }
  IndexCache reader;
  reader.set_directory(path);
  Lookups lookups;
  const Lookups::Scope counting(lookups);
  EXPECT_TRUE(is_right(reader.find(key_of(0)), 0));
  EXPECT_TRUE(is_right(reader.find(key_of(1)), 1));
  EXPECT_EQ(reader.find(key_of(2)), nullptr);
  EXPECT_EQ(reader.used(), 0);
  EXPECT_EQ(lookups.hits, 2);
  EXPECT_EQ(lookups.misses, 1);
}

}  // namespace
}  // namespace stoker::kernels::jpeg

#include <stoker/core/warning.h>
#include <stoker/operators/readers/archive/zip.h>
#include <stoker/operators/readers/lists/file_list.h>
#include <stoker/operators/readers/shards/example.h>
#include <stoker/operators/readers/shards/recordio_file.h>
#include <stoker/operators/readers/shards/scan.h>
#include <stoker/operators/readers/shards/scan_cache.h>
#include <stoker/operators/readers/shards/tar.h>
#include <stoker/operators/readers/shards/tar_samples.h>
#include <stoker/operators/readers/shards/tfrecord_file.h>
#include <stoker/testing/example_graph.h>
#include <zlib.h>

#include <set>

#include "operators/readers/sample_shards.h"
#include "support/mutations.h"

namespace stoker::testing {
namespace {

using namespace operators;

/// `window_bits` chooses the wrapper, as for zlib.
std::string deflated(std::string bytes, int window_bits) {
  z_stream stream{};
  deflateInit2(&stream, 6, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

constexpr int kGzipWindow = 31;

std::string zip_of_one(const std::string& name, const std::string& data) {
  const std::string packed = deflated(data, -15);
  const std::string common = little_endian(20, 4) + little_endian(8, 6) +
                             little_endian(crc32(0, bytes_of(data).data(), data.size()), 4) +
                             little_endian(packed.size(), 4) + little_endian(data.size(), 4) +
                             little_endian(name.size(), 2);
  const std::string member = "PK\3\4" + common + little_endian(0, 2) + name + packed;
  const std::string zip64 = little_endian(0x00080001, 4) + little_endian(0, 8);
  const std::string entry = "PK\1\2" + little_endian(20, 2) + common +
                            little_endian(zip64.size(), 4) + little_endian(0, 8) +
                            little_endian(0xFFFFFFFF, 4) + name + zip64;
  return member + entry + "PK\5\6" + little_endian(0, 4) + little_endian(0x00010001, 4) +
         little_endian(entry.size(), 4) + little_endian(member.size(), 6);
}

class FuzzContainers : public ::testing::Test {
 protected:
  DataFile file_of(const std::string& bytes) const {
    return DataFile(written(folder_.path() + "/data", bytes));
  }

  /// Reads every entry, bad ones too, and then throws what the last bad one threw.
  static void read_all(const DataFile& file, ShardContents contents,
                       const std::function<void(const Shard&, const ByteSpan&)>& read) {
    const Shard shard(file, contents, /*is_from_index=*/false);
    std::exception_ptr refusal;
    for (const ByteSpan& entry : contents.entries) {
      try {
        shard.check(entry);
        read(shard, entry);
      } catch (const DataError&) {
        refusal = std::current_exception();
      }
    }
    if (refusal) {
      std::rethrow_exception(refusal);
    }
  }

  ShardContents indexed(const DataFile& file, const ShardFormat& format,
                        const std::string& index) const {
    return read_shard_index(file, format, written(folder_.path() + "/index", index));
  }

  static void read_record_io(const Shard& shard, const ByteSpan& entry) {
    std::vector<char> room(entry.size);
    EXPECT_FALSE(read_image_record(shard, entry.offset, room).labels.empty());
  }

 private:
  ExampleFolder folder_;
};

TEST_F(FuzzContainers, Tar) {
  const auto parse = [&](const std::string& bytes) {
    const DataFile file = file_of(bytes);
    const ShardContents contents = scan_shard(file, kTarFormat);
    const TarSamples samples(contents, {{{"jpg"}, {"cls"}}});
    EXPECT_EQ(std::ssize(samples.components), 2 * samples.names.size());
    read_all(file, contents, [](const Shard& shard, const ByteSpan& entry) { shard.read(entry); });
  };
  fuzz(sample_tar(), 300, parse);
  fuzz(deflated(sample_tar(), kGzipWindow), 300, parse);
  // Past the checksums.
  fuzz(sample_tar(), 600, [&](std::string bytes) {
    for (size_t start = 0; start + 512 <= bytes.size(); start += 512) {
      if (bytes[start + 257] != '\0') {
        seal_tar_header(bytes, start);
      }
    }
    parse(bytes);
  });
}

TEST_F(FuzzContainers, TfRecordsAreNeverMisread) {
  const std::set<std::string> originals = {sample_example(1), sample_example(2), sample_example(3)};
  const auto parse = [&](const std::string& bytes) {
    const DataFile file = file_of(bytes);
    read_all(
        file, scan_shard(file, kTfRecordFormat), [&](const Shard& shard, const ByteSpan& entry) {
          std::vector<char> room(entry.size);
          EXPECT_TRUE(originals.contains(std::string(read_tfrecord(shard, entry.offset, room))));
        });
  };
  fuzz(sample_tfrecords(), 500, parse);
  fuzz(deflated(sample_tfrecords(), kGzipWindow), 300, parse);
}

TEST_F(FuzzContainers, Example) {
  fuzz(sample_example(5), 5000, [](const std::string& bytes) {
    const std::vector<char> exact(bytes.begin(), bytes.end());
    for_each_feature({exact.data(), exact.size()},
                     [&](std::string_view, const ExampleFeature& feature) {
                       using enum ExampleFeature::Kind;
                       const size_t count = feature.kind == Bytes   ? feature.strings().size()
                                            : feature.kind == Float ? feature.floats().size()
                                                                    : feature.integers().size();
                       EXPECT_LE(count, bytes.size());
                     });
  });
}

TEST_F(FuzzContainers, RecordIo) {
  fuzz(sample_recordio(), 1000, [&](const std::string& bytes) {
    const DataFile file = file_of(bytes);
    read_all(file, scan_shard(file, kRecordIoFormat), read_record_io);
  });
}

TEST_F(FuzzContainers, Indexes) {
  const DataFile records = file_of(sample_recordio());
  fuzz("0\t0\n1\t36\n2\t76\n", 300, [&](const std::string& index) {
    read_all(records, indexed(records, kRecordIoFormat, index), read_record_io);
  });
  const DataFile tar = file_of(sample_tar());
  fuzz("v1.2 1\njpg 512 5 a.jpg cls 1536 1 a.cls\n", 300, [&](const std::string& index) {
    EXPECT_LE(TarSamples(indexed(tar, kTarFormat, index), {{{"jpg"}}}).names.size(), 2);
  });
}

TEST_F(FuzzContainers, ZipMembersAreNeverMisread) {
  const std::string data = "a picture, a picture, a picture";
  fuzz(zip_of_one("cat/1.jpg", data), 1500, [&](const std::string& bytes) {
    const DataFile file = file_of(bytes);
    list_zip(file, [&](std::string_view, const ZipMember& member) {
      check_zip_member(member);
      std::string read(member.size, '\0');
      read_zip_member(file, member, std::as_writable_bytes(std::span(read)));
      EXPECT_TRUE(read == data || read.empty());
    });
  });
}

TEST_F(FuzzContainers, AChangedScanIsNotUsed) {
  const std::string kept =
      encode_scan(scan_shard(file_of(deflated(sample_tar(), kGzipWindow)), kTarFormat), 7);
  EXPECT_FALSE(decode_scan(kept, 8).has_value());
  fuzz(kept, 1000, [&](const std::string& bytes) {
    const std::optional<ShardContents> contents = decode_scan(bytes, 7);
    if (!contents) {
      throw DataError("refused");
    }
    EXPECT_EQ(encode_scan(*contents, 7), kept);
  });
}

TEST_F(FuzzContainers, Lists) {
  const WarningHandler outer = set_warning_handler([](const Warning&) {});
  for (const char* list :
       {"a b.jpg 1\r\nc\\d.png\t-2\n\ne 3",
        "Title\n\nid;\"File name\";label\n1;\"a;\"\"b.jpg\";cat\n2;\xE9.png;dog\n",
        "sep=,\n0,1\na.jpg,3.0\nb.jpg,+4,,\n"}) {
    fuzz(list, 700, [](const std::string& bytes) {
      const auto exists = [](const std::string& path) {
        return path == "e" || path.ends_with(".png");
      };
      EXPECT_GT(parse_file_list(bytes, {}, exists).files.size(), 0);
    });
  }
  set_warning_handler(outer);
}

}  // namespace
}  // namespace stoker::testing

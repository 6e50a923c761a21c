#pragma once

#include <bit>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <string>

// Small valid files of each format, written from its specification.

namespace stoker::testing {

inline std::string little_endian(uint64_t value, int size) {
  std::string bytes;
  for (int byte = 0; byte < size; ++byte) {
    bytes.push_back(static_cast<char>(value >> 8 * byte));
  }
  return bytes;
}

inline std::string written(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

/// Makes the checksum of the block at `start` fit its contents.
inline void seal_tar_header(std::string& tar, size_t start) {
  tar.replace(start + 148, 8, 8, ' ');
  const int sum = std::accumulate(tar.begin() + start, tar.begin() + start + 512, 0,
                                  [](int total, unsigned char byte) { return total + byte; });
  std::snprintf(&tar[start + 148], 8, "%06o", sum);
}

inline std::string tar_member(const std::string& name, const std::string& data, char type = '0',
                              const std::string& link = "") {
  std::string header(512, '\0');
  name.copy(header.data(), 100);
  for (const size_t field : {100, 108, 116, 136}) {
    header.replace(field, 7, "0000644");
  }
  std::snprintf(&header[124], 12, "%011o", static_cast<unsigned>(data.size()));
  header[156] = type;
  link.copy(&header[157], 100);
  header.replace(257, 8,
                 std::string("ustar\0"
                             "00",
                             8));
  seal_tar_header(header, 0);
  return header + data + std::string(-data.size() % 512, '\0');
}

inline std::string sample_tar() {
  return tar_member("a.jpg", "first") + tar_member("a.cls", "1") +
         tar_member("pax", "17 path=long.jpg\n", 'x') + tar_member("b.jpg", "second") +
         tar_member("c.jpg", "", '1', "a.jpg") + std::string(1024, '\0');
}

/// With a string "s", two floats "f" and two integers "i".
inline std::string sample_example(char seed) {
  const auto field = [](int number, const std::string& bytes) {
    return little_endian(number << 3 | 2, 1) + little_endian(bytes.size(), 1) + bytes;
  };
  const auto feature = [&](const char* name, int kind, const std::string& values) {
    return field(1, field(1, name) + field(2, field(kind, field(1, values))));
  };
  return field(1, feature("s", 1, std::string(seed, 's')) + feature("f", 2, std::string(8, seed)) +
                      feature("i", 3, {seed, '\x80', '\x01'}));
}

inline std::string sample_tfrecords() {
  const auto checked = [](const std::string& bytes) {
    uint32_t crc = ~0U;
    for (const unsigned char byte : bytes) {
      crc ^= byte;
      for (int bit = 0; bit < 8; ++bit) {
        crc = crc >> 1 ^ (crc & 1) * 0x82F63B78U;
      }
    }
    return bytes + little_endian(std::rotr(~crc, 15) + 0xA282EAD8U, 4);
  };
  std::string file;
  for (char seed = 1; seed <= 3; ++seed) {
    file += checked(little_endian(sample_example(seed).size(), 8)) + checked(sample_example(seed));
  }
  return file;
}

/// Records at bytes 0, 36 and 76: a whole one, metadata, and one in three parts.
inline std::string sample_recordio() {
  const auto part = [](uint32_t place, const std::string& bytes) {
    return little_endian(0xCED7230A, 4) + little_endian(place << 29 | bytes.size(), 4) + bytes;
  };
  const auto header = [](int labels) {
    return little_endian(labels, 4) + std::string(20 + 4 * labels, '\1');
  };
  return part(0, header(0) + "data") + part(0, header(2)) + part(1, header(1)) + part(2, "more") +
         part(3, "last");
}

}  // namespace stoker::testing

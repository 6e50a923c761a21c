#include <stoker/operators/readers/shards/example.h>

#include <stoker/core/error.h>
#include <stoker/operators/storage/data_file.h>

#include <google/protobuf/io/coded_stream.h>

#include <array>
#include <climits>

// Generated message classes would copy every string, and clash with TensorFlow's own.

namespace stoker::operators {
namespace {

using google::protobuf::io::CodedInputStream;

enum class WireType { Varint = 0, Fixed64 = 1, Counted = 2, Fixed32 = 5 };

struct WireField {
  uint32_t number;
  WireType type;
  /// Without its tag and any count.
  std::string_view bytes;
};

void expect_well_formed(bool condition) {
  if (!condition) {
    throw DataError("the record is not a tf.train.Example; only files of those can be read");
  }
}

void for_each_wire_field(std::string_view message, FunctionRef<void(const WireField&)> visit) {
  expect_well_formed(message.size() <= INT_MAX);
  CodedInputStream stream(bytes_of(message).data(), static_cast<int>(message.size()));
  while (stream.CurrentPosition() < std::ssize(message)) {
    const uint32_t tag = stream.ReadTag();
    const auto type = static_cast<WireType>(tag & 7);
    int size = type == WireType::Fixed64 ? 8 : 4;
    expect_well_formed(tag >> 3 != 0 &&
                       (type != WireType::Counted || stream.ReadVarintSizeAsInt(&size)));
    const int start = stream.CurrentPosition();
    if (uint64_t ignored = 0; type == WireType::Varint) {
      expect_well_formed(stream.ReadVarint64(&ignored));
    } else {
      expect_well_formed(
          (type == WireType::Counted || type == WireType::Fixed64 || type == WireType::Fixed32) &&
          stream.Skip(size));
    }
    visit({tag >> 3, type, message.substr(start, stream.CurrentPosition() - start)});
  }
}

/// Visits field 1, which holds a list's values: one at a time with `type`, or packed.
void for_each_run(std::string_view list, WireType type, FunctionRef<void(std::string_view)> visit) {
  for_each_wire_field(list, [&](const WireField& field) {
    if (field.number == 1) {
      expect_well_formed(field.type == type || field.type == WireType::Counted);
      visit(field.bytes);
    }
  });
}

ExampleFeature feature_in(std::string_view message) {
  ExampleFeature feature;
  for_each_wire_field(message, [&](const WireField& field) {
    if (field.number <= static_cast<uint32_t>(ExampleFeature::Kind::Int64)) {
      const auto kind = static_cast<ExampleFeature::Kind>(field.number);
      // A list in several pieces is legal, but no writer makes one, and keeping one would lose
      // data.
      expect_well_formed(field.type == WireType::Counted && kind != feature.kind);
      feature = {kind, field.bytes};
    }
  });
  return feature;
}

}  // namespace

std::string_view to_string(ExampleFeature::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"nothing", "string", "float32", "int64"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<std::string_view> ExampleFeature::strings() const {
  std::vector<std::string_view> values;
  for_each_run(list, WireType::Counted, [&](std::string_view text) { values.push_back(text); });
  return values;
}

std::vector<float> ExampleFeature::floats() const {
  std::vector<float> values;
  for_each_run(list, WireType::Fixed32, [&](std::string_view run) {
    expect_well_formed(run.size() % sizeof(float) == 0);
    const size_t count = values.size();
    values.resize(count + run.size() / sizeof(float));
    run.copy(reinterpret_cast<char*>(values.data() + count), run.size());
  });
  return values;
}

std::vector<int64_t> ExampleFeature::integers() const {
  std::vector<int64_t> values;
  for_each_run(list, WireType::Varint, [&](std::string_view run) {
    CodedInputStream stream(bytes_of(run).data(), static_cast<int>(run.size()));
    for (uint64_t value = 0; stream.CurrentPosition() < std::ssize(run);) {
      expect_well_formed(stream.ReadVarint64(&value));
      values.push_back(static_cast<int64_t>(value));
    }
  });
  return values;
}

void for_each_feature(std::string_view example,
                      FunctionRef<void(std::string_view name, const ExampleFeature&)> visit) {
  const auto visit_entry = [&](std::string_view entry) {
    std::array<std::string_view, 2> name_and_feature;
    for_each_wire_field(entry, [&](const WireField& field) {
      if (field.number <= name_and_feature.size()) {
        expect_well_formed(field.type == WireType::Counted);
        name_and_feature.at(field.number - 1) = field.bytes;
      }
    });
    visit(name_and_feature[0], feature_in(name_and_feature[1]));
  };
  for_each_run(example, WireType::Counted, [&](std::string_view features) {
    for_each_run(features, WireType::Counted, visit_entry);
  });
}

}  // namespace stoker::operators

#include <stoker/operators/plugins/shared_object.h>
#include <stoker/plugin.h>
#include <stoker/testing/example_graph.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "support/errors.h"
#include "support/mutations.h"

// Real plugins need the shared library, so tests/python/test_plugins.py loads them.

namespace stoker::testing {
namespace {

template <class T>
std::string bytes_of_struct(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

/// A library with nothing but `stamp`.
std::string stamped_library(const std::string& stamp) {
  Elf64_Ehdr header{};
  std::ifstream("/proc/self/exe").read(reinterpret_cast<char*>(&header), sizeof(header));
  const std::string names = std::string(1, '\0') + STOKER_PLUGIN_SECTION + '\0';
  header.e_type = ET_DYN;
  header.e_phnum = 0;
  header.e_shoff = sizeof(header) + names.size() + stamp.size();
  header.e_shnum = 2;
  header.e_shstrndx = 0;
  const Elf64_Shdr sections[] = {
      {.sh_offset = sizeof(header), .sh_size = names.size()},
      {.sh_name = 1, .sh_offset = sizeof(header) + names.size(), .sh_size = stamp.size()}};
  return bytes_of_struct(header) + names + stamp + bytes_of_struct(sections);
}

TEST(Plugin, AnyDamageToItsFileIsAnError) {
  const ExampleFolder folder;
  const std::string path = folder.path() + "/libplugin.so";
  const std::string original = stamped_library("9.9.9 libstdc++");
  std::ofstream(path) << original;
  EXPECT_THAT([&] { load_plugin(path); }, throws<ArgumentError>(path, "for Stoker 9.9.9"));

  fuzz(original, 500, [&](const std::string& bytes) {
    std::ofstream(path) << bytes;
    EXPECT_THROW(load_plugin(path), ArgumentError);
    const operators::InputFile file(path);
    operators::SharedObject(file).section(STOKER_PLUGIN_SECTION);
  });
}

struct Unchanged {
  static void describe(Schema<Unchanged>& schema) { schema.input("data", "Anything."); }
  TensorSpec infer(const TensorSpec& in) const { return in; }
  void run(Sample& sample) const { sample.forward_input(0, 0, sample.input_shape(0)); }
};

TEST(Plugin, OperatorsAreAddedAllOrNone) {
  Registry registry;
  registry.add<Unchanged>("b");
  Registry more;
  more.add<Unchanged>("a");
  more.add<Unchanged>("b");
  EXPECT_THAT([&] { registry.add_all(more); }, throws<ArgumentError>("'b' is already"));
  EXPECT_THAT(registry.names(), ::testing::ElementsAre("b"));
}

TEST(Plugin, OperatorsAreAddedWhileOthersAreLookedUp) {
  Registry registry;
  registry.add<Unchanged>("first");
  const OperatorSchema* first = &registry.find("first");
  const std::jthread adder([&] {
    for (int number = 0; number < 200; ++number) {
      registry.add<Unchanged>(concat("f", number));
    }
  });
  for (int round = 0; round < 200; ++round) {
    ASSERT_EQ(&registry.find("first"), first);
  }
}

}  // namespace
}  // namespace stoker::testing

// A plugin that does what the environment says, so that one build serves for every mistake.

#include <stoker/plugin.h>

#include <cstdlib>
#include <sstream>

namespace {

std::string setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

[[gnu::constructor]] void crash_if_asked() {
  if (!setting("PLUGIN_CRASHES").empty()) {
    std::abort();
  }
}

/// Reads the squares of 0 to 9.
struct Squares : stoker::ReaderArguments {
  std::string text = R"(a "b" \c)";

  static void describe(stoker::Schema<Squares>& schema) {
    ReaderArguments::describe(schema);
    schema.doc("Reads squares.").arg(setting("PLUGIN_ARGUMENT", "text"), &Squares::text, "Unused.");
  }

  stoker::TensorSpec infer() const { return {stoker::DType::Int64}; }
  int64_t size() const { return 10; }
  void read(stoker::Sample& sample, int64_t index) const {
    sample.output(0, {}).set(0, index * index);
  }
};

struct Refuse {
  static void describe(stoker::Schema<Refuse>& schema) { schema.input("data", "Anything."); }

  stoker::TensorSpec infer(const stoker::TensorSpec& in) const { return in; }
  void run(stoker::Sample& /*sample*/) const { throw stoker::DataError("it is refused"); }
};

/// Copies the input and to the output that it is told to, whether the call has them or not.
struct Miscount {
  int input = 0;
  int output = 0;

  static void describe(stoker::Schema<Miscount>& schema) {
    schema.input("data", "Anything.")
        .arg("input", &Miscount::input, "Which to read.")
        .arg("output", &Miscount::output, "Which to write.");
  }

  stoker::TensorSpec infer(const stoker::TensorSpec& in) const { return in; }
  void run(stoker::Sample& sample) const { sample.output_constant(output, sample.input(input)); }
};

}  // namespace

/// Each word of PLUGIN_SCRIPT is something to throw, or the name of an operator to add.
STOKER_PLUGIN(registry) {
  std::istringstream script(setting("PLUGIN_SCRIPT"));
  for (std::string word; script >> word;) {
    if (word == "!exception") {
      throw std::runtime_error("no licence file");
    }
    if (word == "!number") {
      throw 7;  // NOLINT(bugprone-std-exception-baseclass)
    }
    if (word.ends_with("squares")) {
      registry.add<Squares>(word);
    } else if (word == "miscount") {
      registry.add<Miscount>(word);
    } else {
      registry.add<Refuse>(word);
    }
  }
}

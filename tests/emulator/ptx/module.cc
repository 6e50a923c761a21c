#include "emulator/ptx/module.h"

#include <map>
#include <optional>
#include <utility>

#include "emulator/ptx/decode/decoder.h"
#include "emulator/ptx/execute/launch.h"
#include "emulator/ptx/syntax/parser.h"

namespace stoker::emulator {
namespace {

class DecodedKernel final : public Kernel {
 public:
  DecodedKernel(const ptx::ModuleText& module, const ptx::Function& function)
      : program_(ptx::decode(module, function)), max_threads_(function.max_threads) {}

  std::span<const Parameter> parameters() const override { return program_.parameters; }
  uint64_t static_shared_bytes() const override { return program_.static_shared_bytes; }
  uint32_t max_threads() const override { return max_threads_; }

  void run(const LaunchShape& shape, std::span<const std::byte> arguments, GlobalMemory& memory,
           LaunchProfile* profile) const override {
    ptx::launch(program_, shape, arguments, memory, profile);
  }

 private:
  ptx::Program program_;
  uint32_t max_threads_;
};

}  // namespace

class Module::State {
 public:
  explicit State(std::string ptx) : ptx_(std::move(ptx)) {}

  const Kernel& kernel(std::string_view name) {
    if (!text_) {
      text_ = ptx::parse_module(ptx_);
    }
    const auto found = text_->functions.find(name);
    if (found == text_->functions.end() || !found->second.is_kernel || !found->second.body) {
      ptx::fail("The PTX has no kernel named ", ptx::demangle(name), ".");
    }
    return kernels_.try_emplace(found->first, *text_, found->second).first->second;
  }

 private:
  std::string ptx_;
  std::optional<ptx::ModuleText> text_;
  std::map<std::string_view, DecodedKernel> kernels_;
};

Module::Module(std::string ptx) : state_(std::make_unique<State>(std::move(ptx))) {}

Module::~Module() = default;

const Kernel& Module::kernel(std::string_view name) { return state_->kernel(name); }

}  // namespace stoker::emulator

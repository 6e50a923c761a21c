#include "emulator/runtime/host_trap.h"

#include <csignal>
#include <cstdlib>

#include "emulator/runtime/runtime.h"

namespace stoker::emulator {
namespace {

struct sigaction earlier_action;

std::string explain(const Memory& memory, uint64_t address) {
  const Allocation* allocation = memory.find(address);
  if (allocation && allocation->kind == MemoryKind::Pinned) {
    return "The host used the pinned destination of a copy before waiting for it: " +
           memory.describe(address);
  }
  return "Host access to " + memory.describe(address);
}

void pass_on(int signal, siginfo_t* info, void* context) {
  if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  } else if (earlier_action.sa_flags & SA_SIGINFO) {
    earlier_action.sa_sigaction(signal, info, context);
  } else {
    earlier_action.sa_handler(signal);
  }
}

void handle(int signal, siginfo_t* info, void* context) {
  const Memory& memory = Runtime::get().memory;
  const uint64_t address = address_of(info->si_addr);
  const bool is_ours = info->si_code > 0 && memory.owns(address);
  // It takes no lock, which this thread may hold. The process is about to end in any case.
  if (is_ours) {
    report(explain(memory, address));
  }
  pass_on(signal, info, context);
  if (is_ours) {
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace

void explain_host_faults() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action{};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlier_action);
  });
}

}  // namespace stoker::emulator

#pragma once

#include <atomic>
#include <memory>

namespace stoker {

/// The CPUs this process may use: its affinity mask, capped by its container's quota.
int available_cpus();

/// Remembers the process that made it. Threads and locks do not survive `fork`, so their owners
/// check this before touching them.
class ProcessStamp {
 public:
  ProcessStamp();

  /// Whether this is a forked child of the process that made the stamp.
  bool is_inherited() const;

 private:
  unsigned forks_;
};

/// This process's one `T`, which is never destroyed. A forked child gets a new one. Threads that
/// race for the first use may each make one, so making it must have no effect.
template <class T>
T& per_process() {
  struct Stamped {
    ProcessStamp stamp;
    T value;
  };
  static std::atomic<Stamped*> current = nullptr;
  Stamped* found = current.load();
  while (found == nullptr || found->stamp.is_inherited()) {
    auto made = std::make_unique<Stamped>();
    if (current.compare_exchange_strong(found, made.get())) {
      found = made.release();
    }
  }
  return found->value;
}

}  // namespace stoker

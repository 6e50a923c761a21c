#pragma once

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

}  // namespace stoker

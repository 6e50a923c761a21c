#pragma once

namespace stoker::kernels::jpeg {

/// How often files were looked for in an `IndexCache`.
struct Lookups {
  int hits = 0;
  int misses = 0;

  /// While it lives, this thread's lookups are added to `total`. So the executor can tell whose
  /// they are, with no help from the operators.
  class Scope {
   public:
    explicit Scope(Lookups& total);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Lookups* outer_;
  };

  /// Counts one in this thread's innermost scope, if it has any.
  static void count(bool is_hit);
};

}  // namespace stoker::kernels::jpeg

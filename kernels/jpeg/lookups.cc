#include <stoker/kernels/jpeg/lookups.h>

#include <utility>

namespace stoker::kernels::jpeg {
namespace {

thread_local Lookups* innermost = nullptr;

}  // namespace

Lookups::Scope::Scope(Lookups& total) : outer_(std::exchange(innermost, &total)) {}

Lookups::Scope::~Scope() { innermost = outer_; }

void Lookups::count(bool is_hit) {
  if (innermost != nullptr) {
    ++(is_hit ? innermost->hits : innermost->misses);
  }
}

}  // namespace stoker::kernels::jpeg

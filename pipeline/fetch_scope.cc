#include <stoker/pipeline/fetch_scope.h>

#include <utility>

namespace stoker {
namespace {

thread_local std::span<const std::shared_ptr<Fetch>> fetches_in_scope;

}  // namespace

FetchScope::FetchScope(const Fetches& fetches) : outer_(std::exchange(fetches_in_scope, fetches)) {}

FetchScope::~FetchScope() { fetches_in_scope = outer_; }

std::span<const std::shared_ptr<Fetch>> FetchScope::current() { return fetches_in_scope; }

}  // namespace stoker

#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace stoker {

template <class Signature>
class FunctionRef;

/// A reference to a callable, which must outlive it. Unlike `std::function` it never allocates.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, FunctionRef> && std::invocable<const Callable&, Args...>)
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* target, Args... args) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace stoker

#pragma once

#include <gmock/gmock.h>

#include <string>

namespace stoker::testing {

/// Matches a callable that throws `Exception` with each of `parts` in its message.
template <class Exception, class... Parts>
auto throws(const Parts&... parts) {
  return ::testing::ThrowsMessage<Exception>(::testing::AllOf(::testing::HasSubstr(parts)...));
}

}  // namespace stoker::testing

#include <stoker/core/error.h>

namespace stoker {

const char* Error::what() const noexcept { return message_.c_str(); }

void Error::add_context(std::string_view context) { message_ = concat(context, ": ", message_); }

}  // namespace stoker

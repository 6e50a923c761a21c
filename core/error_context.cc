#include <stoker/core/error_context.h>

#include <new>

namespace stoker {

void rethrow_with_context(std::string_view context) {
  if (context.empty()) {
    throw;
  }
  try {
    throw;
  } catch (Error& error) {
    error.add_context(context);
    throw;
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(context, ": out of memory");
  } catch (const std::exception& error) {
    throw InternalError(context, ": ", error.what());
  } catch (...) {
    throw InternalError(context, ": threw something that is not a std::exception");
  }
}

}  // namespace stoker

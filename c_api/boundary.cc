#include <stoker/c_api/boundary.h>

#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace stoker::c_api {
namespace {

/// Far beyond any release's structs, so a larger `struct_size` was never set.
constexpr size_t kMaxStructSize = 1024;

/// Not a string, so that it works with no memory left, and in `atexit` handlers.
thread_local char message[8192];

stoker_status fail(stoker_status status, const char* function, const char* cause) {
  std::snprintf(message, sizeof(message), "%s: %s", function, cause);
  return status;
}

/// `pthread_cancel` unwinds with an exception that must not be caught, so it waits for the return.
class DeferredCancellation {
 public:
  DeferredCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  DeferredCancellation(const DeferredCancellation&) = delete;
  DeferredCancellation& operator=(const DeferredCancellation&) = delete;
  ~DeferredCancellation() { pthread_setcancelstate(before_, nullptr); }

 private:
  int before_ = 0;
};

}  // namespace

stoker_status guarded(const char* function, FunctionRef<stoker_status()> body) noexcept {
  const DeferredCancellation deferred;
  try {
    return body();
  } catch (const ArgumentError& error) {
    return fail(STOKER_ERROR_ARGUMENT, function, error.what());
  } catch (const DataError& error) {
    return fail(STOKER_ERROR_DATA, function, error.what());
  } catch (const OutOfMemoryError& error) {
    return fail(STOKER_ERROR_OUT_OF_MEMORY, function, error.what());
  } catch (const std::bad_alloc&) {
    return fail(STOKER_ERROR_OUT_OF_MEMORY, function, "out of memory");
  } catch (const GpuError& error) {
    return fail(STOKER_ERROR_GPU, function, error.what());
  } catch (const InternalError& error) {
    return fail(STOKER_ERROR_INTERNAL, function, error.what());
  } catch (const Error& error) {
    return fail(STOKER_ERROR_SYSTEM, function, error.what());
  } catch (const std::exception& error) {
    return fail(STOKER_ERROR_INTERNAL, function, error.what());
  } catch (...) {
    return fail(STOKER_ERROR_INTERNAL, function, "threw something that is not a std::exception");
  }
}

const char* last_error() noexcept { return message; }

std::string_view bytes_at(const void* data, size_t size, std::string_view name) {
  require(size <= PTRDIFF_MAX, "the size of '", name, "' is ", static_cast<ptrdiff_t>(size));
  return size == 0 ? "" : std::string_view(static_cast<const char*>(not_null(data, name)), size);
}

size_t checked_struct_size(const void* given, size_t first_size, std::string_view name) {
  size_t size = 0;
  std::memcpy(&size, not_null(given, name), sizeof(size));
  require(size >= first_size && size <= kMaxStructSize && size % alignof(size_t) == 0,
          "the 'struct_size' of '", name, "' is ", size, "; set it to the struct's sizeof");
  return size;
}

void read_struct(const void* given, size_t given_size, void* known, size_t known_size,
                 std::string_view name) {
  const std::string_view bytes(static_cast<const char*>(given), given_size);
  require(bytes.find_first_not_of('\0', known_size) == std::string_view::npos, "'", name,
          "' sets a member that version ", STOKER_C_API_VERSION,
          " of the C API lacks; upgrade Stoker");
  std::memcpy(known, given, std::min(given_size, known_size));
}

void write_struct(const void* known, size_t known_size, void* given, size_t given_size) {
  std::memset(given, 0, given_size);
  std::memcpy(given, known, std::min(given_size, known_size));
  std::memcpy(given, &given_size, sizeof(given_size));
}

}  // namespace stoker::c_api

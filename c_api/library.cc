#include <stoker/c_api/boundary.h>
#include <stoker/operators/builtin.h>
#include <stoker/version.h>

namespace stoker::c_api {
extern "C" {

int32_t stoker_c_api_version() { return STOKER_C_API_VERSION; }

const char* stoker_version() { return STOKER_VERSION_STRING; }

const char* stoker_last_error() { return last_error(); }

stoker_status stoker_load_plugin(const char* path) {
  return guarded(__func__, [&] {
    load_plugin(not_null(path, "path"));
    return STOKER_OK;
  });
}

}  // extern "C"
}  // namespace stoker::c_api

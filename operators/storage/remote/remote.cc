#include <stoker/operators/storage/remote/remote.h>

#include <stoker/core/error.h>
#include <stoker/operators/storage/location.h>

namespace stoker::operators {
namespace {

Error not_built(const std::string& location) {
  return Error("cannot read \"", public_name(location),
               "\": this build of Stoker cannot read remote data. Copy the data to a local folder");
}

}  // namespace

FileVersion remote_version(const std::string& location) { throw not_built(location); }

void start_remote_download(const std::shared_ptr<Download>& download) {
  download->fail(std::make_exception_ptr(not_built(download->extent().location)));
}

std::vector<std::string> list_remote_tree(const std::string& location) {
  throw not_built(location);
}

}  // namespace stoker::operators

#include <stoker/scratchpad/gpu/nvtx.h>

#include <nvtx3/nvToolsExt.h>

namespace stoker::nvtx {
namespace {

/// Null unless a profiler listens.
nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("Stoker");
  return handle;
}

nvtxEventAttributes_t named(const char* text) {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = sizeof(attributes);
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = text;
  return attributes;
}

}  // namespace

bool has_listener() { return domain() != nullptr; }

void push(const char* text) {
  const nvtxEventAttributes_t attributes = named(text);
  nvtxDomainRangePushEx(domain(), &attributes);
}

void pop() { nvtxDomainRangePop(domain()); }

uint64_t start(const char* text) {
  const nvtxEventAttributes_t attributes = named(text);
  return nvtxDomainRangeStartEx(domain(), &attributes);
}

void end(uint64_t range) { nvtxDomainRangeEnd(domain(), range); }

}  // namespace stoker::nvtx

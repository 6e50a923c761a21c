// Stands in for a profiler, which NVTX loads by NVTX_INJECTION64_PATH. Prints each call.

#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

namespace {

std::atomic<long> ranges_started{0};

nvtxDomainHandle_t create_domain(const char* name) {
  std::printf("domain\t0\t%s\n", name);
  return reinterpret_cast<nvtxDomainHandle_t>(&ranges_started);
}

int push(nvtxDomainHandle_t, const nvtxEventAttributes_t* event) {
  return std::printf("push\t%d\t%s\n", gettid(), event->message.ascii);
}

int pop(nvtxDomainHandle_t) { return std::printf("pop\t%d\t\n", gettid()); }

nvtxRangeId_t start(nvtxDomainHandle_t, const nvtxEventAttributes_t* event) {
  const long range = ++ranges_started;
  std::printf("start\t%ld\t%s\n", range, event->message.ascii);
  return range;
}

void end(nvtxDomainHandle_t, nvtxRangeId_t range) {
  std::printf("end\t%ld\t\n", static_cast<long>(range));
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t find_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(find_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  const auto listen = [&](int call, auto* function) {
    *table[call] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  listen(NVTX_CBID_CORE2_DomainCreateA, create_domain);
  listen(NVTX_CBID_CORE2_DomainRangePushEx, push);
  listen(NVTX_CBID_CORE2_DomainRangePop, pop);
  listen(NVTX_CBID_CORE2_DomainRangeStartEx, start);
  listen(NVTX_CBID_CORE2_DomainRangeEnd, end);
  return 1;
}

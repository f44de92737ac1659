// NVTX ranges and marks. NVTX loads the collector itself, by NVTX_INJECTION64_PATH, and each copy of
// NVTX in the process asks it to fill a table of functions. So these need no CUPTI and no GPU.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "guest.h"
#include "ranges.h"
#include "spool.h"

namespace collector {
namespace {

// A domain's handle and a registered string's are pointers to their text.
using Domain = nvtxDomainHandle_t;
using Attributes = const nvtxEventAttributes_t*;

struct Registered {
  std::mutex mutex;
  std::set<std::string> texts;
};

struct Pushed {
  Domain domain;
  uint64_t id;
};

constexpr int kMostPushed = 256;  // Deeper ranges are not recorded.
struct Stack {
  Pushed ranges[kMostPushed];
  int size = 0, beyond = 0;
};

std::string utf8(const wchar_t* text) {
  std::string bytes;
  for (; text && *text; ++text) {
    uint32_t point = *text;
    int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    bytes += char(more ? 0xff80 >> more | point >> 6 * more : point);
    while (more--) bytes += char(0x80 | (point >> 6 * more & 0x3f));
  }
  return bytes;
}

using Recorder = uint64_t (*)(std::string_view name, const char* domain);

uint64_t record(Recorder recorder, Domain domain, const char* name) {
  quietly(open_spool);  // NVTX counts as a GPU API, whose first call is time zero.
  return recorder(name ? name : "", reinterpret_cast<const char*>(domain));
}

uint64_t record(Recorder recorder, Domain domain, const wchar_t* name) {
  std::string bytes;
  quietly([&] { bytes = utf8(name); });
  return record(recorder, domain, bytes.c_str());
}

uint64_t record(Recorder recorder, Domain domain, Attributes event) {
  switch (event ? event->messageType : 0) {
    case NVTX_MESSAGE_TYPE_ASCII: return record(recorder, domain, event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE: return record(recorder, domain, event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED: return record(recorder, domain, reinterpret_cast<const char*>(event->message.registered));
    default: return record(recorder, domain, "");
  }
}

template <typename Message>
void mark(Domain domain, Message message) {
  record(add_mark, domain, message);
}

template <typename Message>
nvtxRangeId_t start(Domain domain, Message message) {
  return record([](std::string_view name, const char* domain) { return open_range(name, domain); }, domain, message);
}

void end(Domain, nvtxRangeId_t id) { close_range(id); }

Stack* this_stack() {
  static pthread_key_t key;
  static int failed = pthread_key_create(&key, free);
  if (failed) return nullptr;
  if (!pthread_getspecific(key)) pthread_setspecific(key, calloc(1, sizeof(Stack)));
  return static_cast<Stack*>(pthread_getspecific(key));
}

// `push` and `pop` return what they do when no tool is attached.
template <typename Message>
int push(Domain domain, Message message) {
  Stack* stack = this_stack();
  if (stack && stack->size == kMostPushed) ++stack->beyond;
  else if (stack) stack->ranges[stack->size++] = {domain, start(domain, message)};
  return NVTX_NO_PUSH_POP_TRACKING;
}

// Each domain nests by itself.
int pop(Domain domain) {
  Stack* stack = this_stack();
  if (stack && stack->beyond) return --stack->beyond, NVTX_NO_PUSH_POP_TRACKING;
  for (int i = stack ? stack->size : 0; i--;) {
    if (stack->ranges[i].domain != domain) continue;
    end(domain, stack->ranges[i].id);
    std::copy(stack->ranges + i + 1, stack->ranges + stack->size--, stack->ranges + i);
    break;
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

std::string utf8(const char* text) { return text ? text : ""; }

template <typename Text>
const char* keep(Domain, Text text) {
  const char* kept = nullptr;
  quietly([&] {
    std::lock_guard lock(immortal<Registered>().mutex);
    kept = immortal<Registered>().texts.insert(utf8(text)).first->c_str();
  });
  return kept;
}

// The functions that take no domain are those of the null domain.
template <auto function>
struct Undomained;
template <typename Result, typename... Arguments, Result (*function)(Domain, Arguments...)>
struct Undomained<function> {
  static Result call(Arguments... arguments) { return function(nullptr, arguments...); }
};

struct Handler {
  NvtxCallbackModule module;
  unsigned id;
  void* function;
};

#define CORE(id, ...) {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_##id, reinterpret_cast<void*>(__VA_ARGS__)}
#define CORE2(id, ...) {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_##id, reinterpret_cast<void*>(__VA_ARGS__)}

bool fill_tables(const NvtxExportTableCallbacks& callbacks) {
  const Handler handlers[] = {
      CORE(MarkEx, Undomained<mark<Attributes>>::call),
      CORE(MarkA, Undomained<mark<const char*>>::call),
      CORE(MarkW, Undomained<mark<const wchar_t*>>::call),
      CORE(RangeStartEx, Undomained<start<Attributes>>::call),
      CORE(RangeStartA, Undomained<start<const char*>>::call),
      CORE(RangeStartW, Undomained<start<const wchar_t*>>::call),
      CORE(RangeEnd, Undomained<end>::call),
      CORE(RangePushEx, Undomained<push<Attributes>>::call),
      CORE(RangePushA, Undomained<push<const char*>>::call),
      CORE(RangePushW, Undomained<push<const wchar_t*>>::call),
      CORE(RangePop, Undomained<pop>::call),
      CORE2(DomainMarkEx, mark<Attributes>),
      CORE2(DomainRangeStartEx, start<Attributes>),
      CORE2(DomainRangeEnd, end),
      CORE2(DomainRangePushEx, push<Attributes>),
      CORE2(DomainRangePop, pop),
      CORE2(DomainRegisterStringA, keep<const char*>),
      CORE2(DomainRegisterStringW, keep<const wchar_t*>),
      CORE2(DomainCreateA, Undomained<keep<const char*>>::call),
      CORE2(DomainCreateW, Undomained<keep<const wchar_t*>>::call),
  };
  for (const Handler& handler : handlers) {
    NvtxFunctionTable table = nullptr;
    unsigned last = 0;
    if (callbacks.GetModuleFunctionTable(handler.module, &table, &last) && handler.id < last && table[handler.id])
      *table[handler.id] = reinterpret_cast<NvtxFunctionPointer>(handler.function);
  }
  return true;
}

}  // namespace
}  // namespace collector

EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  return callbacks && collector::fill_tables(*callbacks);
}

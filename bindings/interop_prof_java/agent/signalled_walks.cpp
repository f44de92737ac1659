#include "signalled_walks.h"

#include <semaphore.h>
#include <signal.h>

#include <algorithm>

#include "fingerprints.h"
#include "guest.h"
#include "restart.h"

namespace jvm {
namespace {

constexpr jint kDeepest = 512;
constexpr uint64_t kPatience = 50 * collector::kMillisecond;
// The signals of a thread that blocks them would pile up.
constexpr int kMostUnanswered = 16;

// As in HotSpot's forte.cpp.
struct CallFrame {
  jint bytecode;
  jmethodID method;
};
struct CallTrace {
  JNIEnv* jni;
  jint depth;  // or a negative reason
  CallFrame* frames;
};

const Jvm* the_jvm;
void (*get_call_trace)(CallTrace*, jint most, void* context);
int number, unanswered;

// The thread that is asked. Whichever clears it, that thread's handler or the sampler, has the last word.
std::atomic<uint32_t> asked{0};
sem_t answered;
CallFrame call_frames[kDeepest];
CallTrace trace{nullptr, 0, call_frames};
jvmtiFrameInfo frames[kDeepest];

// AsyncGetCallTrace is least safe in stubs and the interpreter, and those reach a poll soon enough.
bool is_in_compiled_java(void* context) {
#ifdef __x86_64__
  return the_jvm->vm->GetEnv(reinterpret_cast<void**>(&trace.jni), JNI_VERSION_1_8) == JNI_OK &&
         the_jvm->states.is_in_java(the_jvm->states.record_of(trace.jni)) &&
         is_in_compiled_method(*the_jvm->layout, static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
#else
  return false;
#endif
}

void on_signal(int, siginfo_t*, void* context) {
  int saved = errno;
  if (uint32_t self = syscall(SYS_gettid); asked.compare_exchange_strong(self, 0)) {
    if (is_in_compiled_java(context)) get_call_trace(&trace, kDeepest, context);
    sem_post(&answered);
  }
  errno = saved;
  collector::restart_interrupted_call(context);
}

bool has_handler(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action;
  return sigaction(signal, nullptr, &action) == 0 && action.sa_sigaction == handler;
}

// Libraries take the real-time signals at either end.
bool take_a_signal() {
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (number = SIGRTMIN + 17; number < SIGRTMAX - 4; ++number)
    if (has_handler(number, nullptr)) return sigaction(number, &action, nullptr) == 0;
  return false;
}

bool await_answer(uint32_t thread) {
  timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += kPatience;
  until.tv_sec += until.tv_nsec / collector::kSecond, until.tv_nsec %= collector::kSecond;
  if (sem_timedwait(&answered, &until) == 0) return true;
  if (asked.compare_exchange_strong(thread, 0)) return false;
  while (sem_wait(&answered) != 0) continue;
  return true;
}

}  // namespace

// AsyncGetCallTrace wants the first event to be on. The second makes ids for compiled methods, and has the JIT note
// the place of each instruction, inlined ones too.
bool prepare_signalled_walks(const Jvm& jvm, const VmTables& tables) {
  if (!jvm.layout || tables.is_on("UseCountedLoopSafepoints")) return false;
  get_call_trace = reinterpret_cast<decltype(get_call_trace)>(tables.function("AsyncGetCallTrace"));
  jvmtiCapabilities wanted{};
  wanted.can_generate_compiled_method_load_events = true;
  if (!get_call_trace || jvm.jvmti->AddCapabilities(&wanted) != JVMTI_ERROR_NONE) return false;
  for (jvmtiEvent event : {JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_COMPILED_METHOD_LOAD})
    if (jvm.jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr) != JVMTI_ERROR_NONE) return false;
  jvm.jvmti->GenerateEvents(JVMTI_EVENT_COMPILED_METHOD_LOAD);
  the_jvm = &jvm;
  return sem_init(&answered, 0, 0) == 0 && take_a_signal();
}

// A method that JVMTI has not met has no id yet. The walk that follows a failure gives it one.
Stack walk_by_signal(uint32_t thread) {
  if (unanswered == kMostUnanswered || !has_handler(number, on_signal)) return {};
  trace.depth = 0;
  asked = thread;
  syscall(SYS_tgkill, getpid(), thread, number);
  if (!await_answer(thread)) return ++unanswered, Stack{};
  unanswered = 0;
  for (jint depth = 0; depth < trace.depth; ++depth) {
    if (!call_frames[depth].method) return {};
    frames[depth] = {call_frames[depth].method, std::max(call_frames[depth].bytecode, 0)};
  }
  return {frames, size_t(std::max(trace.depth, 0))};
}

}  // namespace jvm

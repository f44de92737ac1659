// The native methods of sites.Native.
#include <cuda.h>
#include <jni.h>

#include <csignal>
#include <thread>

namespace {

void fail_a_call() {
  CUdevice device;
  cuInit(0);
  cuDeviceGet(&device, 1000);
}

}  // namespace

extern "C" {

JNIEXPORT void Java_sites_Native_callOnUnknownThread(JNIEnv*, jclass) { std::thread(fail_a_call).join(); }

JNIEXPORT void Java_sites_Native_callInCriticalRegion(JNIEnv* jni, jclass, jbyteArray array) {
  void* bytes = jni->GetPrimitiveArrayCritical(array, nullptr);
  fail_a_call();
  jni->ReleasePrimitiveArrayCritical(array, bytes, 0);
}

// The main thread's destructors run once it has destroyed the JVM, and before the process exits.
JNIEXPORT void Java_sites_Native_callAfterJvmEnds(JNIEnv*, jclass) {
  struct Last {
    ~Last() { fail_a_call(); }
  };
  thread_local Last last;
}

JNIEXPORT void Java_sites_Native_crash(JNIEnv*, jclass) { raise(SIGKILL); }
}

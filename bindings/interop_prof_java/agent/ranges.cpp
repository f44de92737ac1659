#include "ranges.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "guest.h"
#include "virtual_ranges.h"
#include "vm_tables.h"

namespace jvm {
namespace {

constexpr jsize kLongestName = 1024, kLargestClass = 8192;

// Asking for a class that is missing opens the whole class path, which a program can notice. So only a JVM whose
// command line has one of a runner's words is asked whether it can load that runner's interface.
struct Runner {
  const char* interface;
  const char* words[3];
};
constexpr Runner kRunners[] = {
    {"org/junit/platform/launcher/TestExecutionListener", {"junit-platform", "org.junit.platform", "surefirebooter"}},
    {"org/openjdk/jmh/profile/InternalProfiler", {"jmh-core", "org.openjdk.jmh", "interopprof.Jmh"}},
};

const InteropProfCollector* ranges;
bool has_virtual_threads;

bool is_virtual(JNIEnv* jni, jobject thread) { return has_virtual_threads && jni->IsVirtualThread(thread); }

jlong JNICALL open(JNIEnv* jni, jclass, jobject thread, jbyteArray bytes, jstring runner) {
  char name[kLongestName], domain[32] = {};
  jsize size = std::min(jni->GetArrayLength(bytes), kLongestName);
  jni->GetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(name));
  if (jni->ExceptionCheck()) return 0;
  if (runner) jni->GetStringUTFRegion(runner, 0, std::min<jsize>(jni->GetStringLength(runner), sizeof domain / 4), domain);
  if (uint64_t id = !runner && is_virtual(jni, thread) ? open_on_virtual_thread(*ranges, jni, {name, size_t(size)}) : 0) return id;
  return ranges->open_range(name, size, domain, runner ? kInteropProfProcess : kInteropProfThread);
}

void JNICALL close(JNIEnv* jni, jclass, jobject thread, jlong id) {
  ranges->close_range(id);
  if (is_virtual(jni, thread)) close_on_virtual_thread(id);
}

std::string beside_the_agent(const char* file) {
  Dl_info self{};
  char path[PATH_MAX];
  std::string library = dladdr(&ranges, &self) && realpath(self.dli_fname, path) ? path : "";
  return library.substr(0, library.rfind('/') + 1) + file;
}

bool define_recorder(JNIEnv* jni) {
  FILE* file = fopen(beside_the_agent("Recorder.class").c_str(), "rbe");
  if (!file) return false;
  jbyte bytes[kLargestClass];
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  auto native = [](const char* name, const char* signature, auto* function) {
    return JNINativeMethod{const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
  };
  JNINativeMethod methods[] = {native("open", "(Ljava/lang/Thread;[BLjava/lang/String;)J", open),
                               native("close", "(Ljava/lang/Thread;J)V", close)};
  jclass type = jni->DefineClass("interopprof/Recorder", nullptr, bytes, size);
  return type && jni->RegisterNatives(type, methods, std::size(methods)) == JNI_OK;
}

std::string command_line(JNIEnv* jni) {
  std::string text;
  jclass type = jni->FindClass("java/lang/System");
  jmethodID get = type ? jni->GetStaticMethodID(type, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;") : nullptr;
  for (const char* property : {"java.class.path", "jdk.module.path", "sun.java.command"}) {
    jstring name = get ? jni->NewStringUTF(property) : nullptr;
    auto value = static_cast<jstring>(name ? jni->CallStaticObjectMethod(type, get, name) : nullptr);
    if (jni->ExceptionCheck()) break;
    const char* bytes = value ? jni->GetStringUTFChars(value, nullptr) : nullptr;
    if (bytes) text.append(bytes), jni->ReleaseStringUTFChars(value, bytes);
  }
  jni->ExceptionClear();
  return text;
}

// With no Java frame on the stack, FindClass asks the system class loader.
bool has_a_runner(JNIEnv* jni) {
  auto is_named = [line = command_line(jni)](const char* word) { return line.find(word) != line.npos; };
  for (const Runner& runner : kRunners) {
    if (std::any_of(std::begin(runner.words), std::end(runner.words), is_named) && jni->FindClass(runner.interface)) return true;
    jni->ExceptionClear();
  }
  return false;
}

// Another JVM will load each class that this one lists for an archive, and would not find ours.
bool lists_its_classes() {
  void* library = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
  return library && (VmTables(library).is_given("AOTConfiguration") || VmTables(library).is_given("DumpLoadedClassList"));
}

// The method is the one that java.lang.instrument requires of a system class loader.
void add_to_class_path(JNIEnv* jni, const std::string& jar) {
  jclass type = jni->FindClass("java/lang/ClassLoader");
  jmethodID get = type ? jni->GetStaticMethodID(type, "getSystemClassLoader", "()Ljava/lang/ClassLoader;") : nullptr;
  jobject loader = get ? jni->CallStaticObjectMethod(type, get) : nullptr;
  if (jni->ExceptionCheck() || !loader) return;
  jmethodID append = jni->GetMethodID(jni->GetObjectClass(loader), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
  if (jstring path = append ? jni->NewStringUTF(jar.c_str()) : nullptr) jni->CallVoidMethod(loader, append, path);
}

}  // namespace

void offer_ranges(const InteropProfCollector& collector, JNIEnv* jni) {
  ranges = &collector;
  has_virtual_threads = jni->GetVersion() >= JNI_VERSION_21;
  if (jni->PushLocalFrame(16) != JNI_OK) return jni->ExceptionClear();
  collector::quietly([&] {
    const char* wants_runners = getenv("INTEROP_PROF_RUNNER_RANGES");
    if (!lists_its_classes() && define_recorder(jni) && wants_runners && *wants_runners && has_a_runner(jni))
      add_to_class_path(jni, beside_the_agent("interop-prof-api.jar"));
  });
  jni->ExceptionClear();
  jni->PopLocalFrame(nullptr);
}

}  // namespace jvm

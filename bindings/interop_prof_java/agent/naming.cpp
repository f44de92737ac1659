#include "naming.h"

#include <string_view>

#include "class_files.h"

namespace jvm {
namespace {

// A result that JVMTI allocates. It stays null if the call fails, as it does without debug information.
template <typename T>
class Allocated {
 public:
  explicit Allocated(jvmtiEnv* jvmti) : jvmti_(jvmti) {}
  ~Allocated() {
    if (data) jvmti_->Deallocate(reinterpret_cast<unsigned char*>(data));
  }
  Allocated(const Allocated&) = delete;
  Allocated& operator=(const Allocated&) = delete;

  T* data = nullptr;

 private:
  jvmtiEnv* jvmti_;
};

std::string text_of(const Allocated<char>& text) { return text.data ? to_utf8(text.data) : ""; }

// A line table need not be in order.
int line_of(jvmtiEnv* jvmti, const jvmtiFrameInfo& frame) {
  Allocated<jvmtiLineNumberEntry> table(jvmti);
  jint count;
  if (jvmti->GetLineNumberTable(frame.method, &count, &table.data) != JVMTI_ERROR_NONE) return 0;
  jvmtiLineNumberEntry best{-1, 0};
  for (const jvmtiLineNumberEntry* entry = table.data; entry != table.data + count; ++entry)
    if (entry->start_location <= frame.location && entry->start_location >= best.start_location) best = *entry;
  return best.line_number;
}

// HotSpot keeps a class's SourceDebugExtension only for an agent that was there at start-up. Kotlin 1.8 and
// later repeat it in an annotation, whose text stays in the constant pool.
std::string source_map_of(jvmtiEnv* jvmti, jclass type) {
  Allocated<unsigned char> pool(jvmti);
  jint count, size;
  if (jvmti->GetConstantPool(type, &count, &size, &pool.data) != JVMTI_ERROR_NONE) return "";
  return to_utf8(find_source_map({reinterpret_cast<const char*>(pool.data), size_t(size)}));
}

bool is_kotlin(std::string_view file) { return ends_with(file, ".kt") || ends_with(file, ".kts"); }

}  // namespace

NamedFrame name_frame(jvmtiEnv* jvmti, const jvmtiFrameInfo& frame) {
  jclass type;  // Deleting this local reference would be a JNI call. It goes when the native method returns.
  if (jvmti->GetMethodDeclaringClass(frame.method, &type) != JVMTI_ERROR_NONE) return {"", "unknown method", "", ""};
  Allocated<char> signature(jvmti), method(jvmti), file(jvmti);
  jvmti->GetClassSignature(type, &signature.data, nullptr);
  jvmti->GetMethodName(frame.method, &method.data, nullptr, nullptr);
  jvmti->GetSourceFileName(type, &file.data);
  jint modifiers = 0;
  jvmti->GetMethodModifiers(frame.method, &modifiers);
  NamedFrame named{text_of(signature), text_of(method), text_of(file), std::to_string(modifiers), line_of(jvmti, frame)};
  if (is_kotlin(named.file)) named.detail += "\n" + source_map_of(jvmti, type);
  return named;
}

// As above, this makes no JNI call, so it tells a virtual thread by its group and leaves the local references.
std::string name_of_thread(jvmtiEnv* jvmti, jthread thread) {
  Allocated<char> name(jvmti), group_name(jvmti);
  jvmtiThreadInfo info{};
  jvmtiThreadGroupInfo group{};
  if (jvmti->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return "";
  name.data = info.name;
  if (info.thread_group && jvmti->GetThreadGroupInfo(info.thread_group, &group) == JVMTI_ERROR_NONE) group_name.data = group.name;
  return text_of(group_name) == "VirtualThreads" ? "" : text_of(name);
}

}  // namespace jvm

#include "thread_states.h"

#include <dlfcn.h>

#include <cstdint>
#include <cstring>
#include <string>

namespace jvm {
namespace {

constexpr ptrdiff_t kLargestThread = 64 * 1024;

// One of HotSpot's tables. Other symbols give the size of a row and the place of each column.
class Table {
 public:
  Table(void* library, const std::string& name) : library_(library), name_("gHotSpotVM" + name) {}

  template <typename T>
  T cell(const char* row, const std::string& column) const {
    return *reinterpret_cast<const T*>(row + symbol<uint64_t>("Entry" + column + "Offset"));
  }

  // The first column is a text, which is null in the last row.
  template <typename Matches>
  const char* find(Matches&& matches) const {
    auto stride = symbol<uint64_t>("EntryArrayStride");
    for (auto row = symbol<const char*>("s"); row && stride && *reinterpret_cast<char* const*>(row); row += stride)
      if (matches(row)) return row;
    return nullptr;
  }

  bool has(const char* row, const std::string& column, const char* text) const {
    auto found = cell<const char*>(row, column);
    return found && strcmp(found, text) == 0;
  }

 private:
  template <typename T>
  T symbol(const std::string& suffix) const {
    void* address = dlsym(library_, (name_ + suffix).c_str());
    return address ? *static_cast<T*>(address) : T{};
  }

  void* library_;
  std::string name_;
};

// The address of the calling thread's JavaThread, which java.lang.Thread keeps in `eetop`. 0 if unknown.
intptr_t java_thread(jvmtiEnv* jvmti, JNIEnv* jni) {
  jthread thread;
  if (jvmti->GetCurrentThread(&thread) != JVMTI_ERROR_NONE) return 0;
  jfieldID field = jni->GetFieldID(jni->GetObjectClass(thread), "eetop", "J");
  if (!field) return jni->ExceptionClear(), 0;
  return jni->GetLongField(thread, field);
}

}  // namespace

ThreadStates::ThreadStates(void* library, jvmtiEnv* jvmti, JNIEnv* jni) {
  Table fields(library, "Struct"), constants(library, "IntConstant");
  const char* state = fields.find([&](const char* row) {
    return fields.has(row, "TypeName", "JavaThread") && fields.has(row, "FieldName", "_thread_state");
  });
  const char* native = constants.find([&](const char* row) { return constants.has(row, "Name", "_thread_in_native"); });
  ptrdiff_t jni_offset = reinterpret_cast<intptr_t>(jni) - java_thread(jvmti, jni);
  if (!state || !native || jni_offset <= 0 || jni_offset > kLargestThread) return;
  in_native_ = constants.cell<int32_t>(native, "Value");
  ptrdiff_t offset = ptrdiff_t(fields.cell<uint64_t>(state, "Offset")) - jni_offset;
  if (state_at(jni, offset) == in_native_) offset_ = offset;
}

}  // namespace jvm

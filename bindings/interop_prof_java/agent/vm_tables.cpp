#include "vm_tables.h"

#include <dlfcn.h>

#include <cstring>
#include <string>

namespace jvm {
namespace {

// One of HotSpot's tables. Other symbols give the size of a row and the place of each column.
class Table {
 public:
  Table(void* library, const std::string& name) : library_(library), name_("gHotSpotVM" + name) {}

  template <typename T>
  T cell(const char* row, const char* column) const {
    return *reinterpret_cast<const T*>(row + place_of(column));
  }

  // The first row with this text in `column`, and `field` in FieldName if it is given. Null if there is none.
  const char* find(const char* column, const char* text, const char* field = nullptr) const {
    uint64_t stride = symbol<uint64_t>("EntryArrayStride"), place = place_of(column);
    uint64_t field_place = field ? place_of("FieldName") : 0;
    // The first column is a text, which is null in the last row.
    for (auto row = symbol<const char*>("s"); row && stride && *reinterpret_cast<char* const*>(row); row += stride)
      if (holds(row + place, text) && (!field || holds(row + field_place, field))) return row;
    return nullptr;
  }

 private:
  static bool holds(const char* cell, const char* text) {
    auto found = *reinterpret_cast<char* const*>(cell);
    return found && strcmp(found, text) == 0;
  }

  uint64_t place_of(const std::string& column) const { return symbol<uint64_t>("Entry" + column + "Offset"); }

  template <typename T>
  T symbol(const std::string& suffix) const {
    void* address = dlsym(library_, (name_ + suffix).c_str());
    return address ? *static_cast<T*>(address) : T{};
  }

  void* library_;
  std::string name_;
};

template <typename T>
std::optional<T> of_field(void* library, const char* type, const char* field, const char* column) {
  Table fields(library, "Struct");
  const char* found = fields.find("TypeName", type, field);
  return found ? std::optional(fields.cell<T>(found, column)) : std::nullopt;
}

}  // namespace

std::optional<ptrdiff_t> VmTables::offset(const char* type, const char* field) const {
  return of_field<ptrdiff_t>(library_, type, field, "Offset");
}

std::optional<uintptr_t> VmTables::address(const char* type, const char* static_field) const {
  return of_field<uintptr_t>(library_, type, static_field, "Address");
}

std::optional<size_t> VmTables::size(const char* type) const {
  Table types(library_, "Type");
  const char* found = types.find("TypeName", type);
  return found ? std::optional(types.cell<size_t>(found, "Size")) : std::nullopt;
}

std::optional<int> VmTables::constant(const char* name) const {
  Table constants(library_, "IntConstant");
  const char* found = constants.find("Name", name);
  return found ? std::optional(constants.cell<int32_t>(found, "Value")) : std::nullopt;
}

void* VmTables::function(const char* name) const { return dlsym(library_, name); }

// Its address, or 0.
uintptr_t VmTables::value_of(const char* flag) const {
  const char* type = size("JVMFlag") ? "JVMFlag" : "Flag";  // Java 8 has the shorter name.
  auto flags = address(type, "flags"), count = address(type, "numFlags");
  auto name = offset(type, "_name"), value = offset(type, "_addr");
  auto stride = size(type);
  if (!flags || !count || !name || !value || !stride) return 0;
  for (size_t index = 0; index < peek<size_t>(*count); ++index) {
    uintptr_t each = peek(*flags) + index * *stride;
    auto its_name = peek<const char*>(each + *name);
    if (its_name && strcmp(its_name, flag) == 0) return peek(each + *value);
  }
  return 0;
}

bool VmTables::is_on(const char* flag) const {
  uintptr_t value = value_of(flag);
  return value && peek<bool>(value);
}

bool VmTables::is_given(const char* flag) const {
  uintptr_t value = value_of(flag);
  return value && peek(value);
}

}  // namespace jvm

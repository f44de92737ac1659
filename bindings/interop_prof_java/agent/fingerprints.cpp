#include "fingerprints.h"

#include <cstring>

namespace jvm {
namespace {

constexpr ptrdiff_t kWord = sizeof(uintptr_t);
// In words from the frame pointer. The first two are in every frame, the others in an interpreted one.
constexpr int kReturnSlot = 1, kLinkSlot = 0, kCallerSpSlot = -1, kMethodSlot = -3, kBytecodeSlot = -8;
constexpr uint8_t kFreeSegment = 0xff;
constexpr uintptr_t kCallSize = 5;

uintptr_t slot(uintptr_t fp, int index) { return peek(fp + index * kWord); }

// A segment's byte in the map says how far to go back towards the start of its block. 0 if there is no blob.
uintptr_t find_blob(const Layout& layout, uintptr_t pc) {
  for (const Layout::CodeHeap& heap : layout.code_heaps) {
    if (pc < heap.start || pc >= peek(heap.address_of_end)) continue;
    uintptr_t segment = (pc - heap.start) >> heap.segment_bits;
    for (uint8_t back; (back = peek<uint8_t>(heap.segment_map + segment)); segment -= back)
      if (back == kFreeSegment || back > segment) return 0;
    return heap.start + (segment << heap.segment_bits) + layout.block_header_size;
  }
  return 0;
}

// Everything that it reads belongs to a frame of the calling thread, which keeps it from being unloaded.
class Walk {
 public:
  Walk(const Layout& layout, uintptr_t thread, jvmtiFrameInfo* pairs, size_t most)
      : layout_(layout), pairs_(pairs), most_(most), top_(peek(thread + layout.thread.stack_base)) {
    go_to_anchor(thread + layout.thread.anchor);
  }

  size_t finish() {
    while (state_ == State::walking) {
      if (pc_ >= layout_.interpreter.start && pc_ < layout_.interpreter.end)
        pass_interpreted();
      else if (pc_ == layout_.call_stub.return_address)
        pass_call_stub();
      else
        pass_blob();
    }
    return state_ == State::whole ? count_ : 0;
  }

 private:
  enum class State { walking, whole, failed };

  void pass_interpreted() {
    if (!is_ahead(fp_ + kBytecodeSlot * kWord) || !is_ahead(fp_ + kReturnSlot * kWord)) return fail();
    uintptr_t const_method = peek(slot(fp_, kMethodSlot) + layout_.method.const_method);
    add(id_of(const_method), slot(fp_, kBytecodeSlot) - const_method);
    go_to(slot(fp_, kCallerSpSlot), slot(fp_, kLinkSlot), slot(fp_, kReturnSlot));
  }

  // 0 until JVMTI has met the method. The class's array of ids starts with its length.
  uintptr_t id_of(uintptr_t const_method) const {
    const auto& at = layout_.method;
    uintptr_t ids = peek(peek(peek(const_method + at.constants) + at.holder) + at.ids);
    uint16_t number = peek<uint16_t>(const_method + at.number);
    return ids && number < peek(ids) ? slot(ids, number + 1) : 0;
  }

  void pass_call_stub() {
    uintptr_t place = fp_ + layout_.call_stub.wrapper_slot * kWord;
    if (!is_ahead(place) || !is_ahead(peek(place))) return fail();
    go_to_anchor(peek(place) + layout_.call_stub.anchor);
  }

  void pass_blob() {
    uintptr_t blob = find_blob(layout_, pc_);
    auto name = blob ? peek<const char*>(blob + layout_.blob.name) : nullptr;
    if (!name) return fail();
    if (strcmp(name, "nmethod") == 0)
      add(original_pc(blob), peek<int>(blob + layout_.blob.compile_id));
    else if (strcmp(name, "native nmethod") == 0)
      add(pc_, peek<int>(blob + layout_.blob.compile_id));
    else if (strcmp(name, "nep_invoker_blob") != 0)  // A downcall's stub, which is no method.
      return fail();
    uintptr_t end = sp_ + peek<int>(blob + layout_.blob.frame_size) * kWord, fp = end - 2 * kWord;
    if (!is_ahead(fp)) return fail();
    go_to(end, slot(fp, kLinkSlot), slot(fp, kReturnSlot));
  }

  // To deoptimise a frame, HotSpot saves its return address in it, and then puts a handler's in its place.
  // That is the same for every line of the method. In Graal's code it can be one call instruction further on.
  uintptr_t original_pc(uintptr_t blob) const {
    for (ptrdiff_t field : layout_.blob.deopt_handlers) {
      uintptr_t handler = layout_.blob.handlers_are_offsets ? blob + peek<int>(blob + field) : peek(blob + field);
      if (pc_ != handler && pc_ != handler + kCallSize) continue;
      uintptr_t saved = sp_ + peek<int>(blob + layout_.blob.original_pc);
      return is_ahead(saved) ? peek(saved) : 0;
    }
    return pc_;
  }

  // An anchor may leave the return address where the call pushed it.
  void go_to_anchor(uintptr_t anchor) {
    uintptr_t sp = peek(anchor + layout_.anchor.sp), pc = peek(anchor + layout_.anchor.pc);
    if (!sp) return void(state_ = State::whole);
    if (!is_ahead(sp)) return fail();
    go_to(sp, peek(anchor + layout_.anchor.fp), pc ? pc : slot(sp, -1));
  }

  void go_to(uintptr_t sp, uintptr_t fp, uintptr_t pc) {
    if (sp == sp_ || !is_ahead(sp)) return fail();
    sp_ = sp, fp_ = fp, pc_ = pc;
  }

  void add(uintptr_t what, intptr_t where) {
    if (!what || count_ == most_) return fail();
    pairs_[count_++] = {reinterpret_cast<jmethodID>(what), where};
  }

  bool is_ahead(uintptr_t address) const { return address >= sp_ && address <= top_ - 2 * kWord; }
  void fail() { state_ = State::failed; }

  const Layout& layout_;
  jvmtiFrameInfo* pairs_;
  size_t count_ = 0, most_;
  uintptr_t top_;
  // The stack pointer is the frame's own, before an adapter or an interpreted callee has moved it.
  uintptr_t sp_ = 0, fp_ = 0, pc_ = 0;
  State state_ = State::walking;
};

}  // namespace

size_t take_fingerprint(const Layout& layout, uintptr_t thread, jvmtiFrameInfo* pairs, size_t most) {
  return Walk(layout, thread, pairs, most).finish();
}

bool is_in_compiled_method(const Layout& layout, uintptr_t pc) {
  uintptr_t blob = find_blob(layout, pc);
  auto name = blob ? peek<const char*>(blob + layout.blob.name) : nullptr;
  return name && strcmp(name, "nmethod") == 0;
}

}  // namespace jvm

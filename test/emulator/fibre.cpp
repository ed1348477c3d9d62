#include "emulator/fibre.hpp"

#include "harness/poison.hpp"

namespace decodekit::test {
namespace {

/// Not a power of two, so that the tops of the stacks fall in different cache sets.
constexpr std::size_t kStackBytes = std::size_t{96} * 1024 + 320;

}  // namespace

Fibre::Fibre() : stack_(new std::byte[kStackBytes]) {}

void Fibre::forget_frames() { unpoison(stack_.get(), kStackBytes); }

#if defined(DECODEKIT_FIBRES_USE_UCONTEXT)

void Fibre::restart(void (*entry)()) {
  getcontext(&inside_);
  inside_.uc_stack.ss_sp = stack_.get();
  inside_.uc_stack.ss_size = kStackBytes;
  makecontext(&inside_, entry, 0);
}

void Fibre::resume() { swapcontext(&outside_, &inside_); }
void Fibre::suspend() { swapcontext(&inside_, &outside_); }

#else

// swapcontext makes a system call each time, which would take most of the suite's time. This saves
// the six registers that a call preserves, and exchanges the stacks.
extern "C" void decodekit_switch_stacks(void** save, void* restore);
asm(R"(
  .pushsection .text
decodekit_switch_stacks:
  .irp name, rbx, rbp, r12, r13, r14, r15
  pushq %\name
  .endr
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  .irp name, r15, r14, r13, r12, rbp, rbx
  popq %\name
  .endr
  popq %rax
  jmpq *%rax
  .popsection
)");

void Fibre::restart(void (*entry)()) {
  // Six registers, the address to go to, and a null return address that ends a backtrace.
  constexpr int kSavedRegisters = 6;
  auto* top = reinterpret_cast<void (**)()>(stack_.get() + kStackBytes);
  top[-1] = nullptr;
  top[-2] = entry;
  inside_ = static_cast<void*>(top - 2 - kSavedRegisters);
}

void Fibre::resume() { decodekit_switch_stacks(&outside_, inside_); }
void Fibre::suspend() { decodekit_switch_stacks(&inside_, outside_); }

#endif

}  // namespace decodekit::test

// Frames that outlive their function would be kept per thread, and fibres share a thread. A
// segmentation fault is left to Catch2, which names the seed.
// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "detect_stack_use_after_return=0:handle_segv=0";
}

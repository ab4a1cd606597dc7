// Compiles 10,000 inputs, no two alike, and reports the heap before and after.

#include <mcemm-c/Compile.h>

#include <stdio.h>

#ifdef __APPLE__
#include <malloc/malloc.h>
static size_t getHeapBytes(void) { return mstats().bytes_used; }
#else
#include <malloc.h>
static size_t getHeapBytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}
#endif

enum { kWarmUp = 200, kCalls = 10000 };

/// Takes turns at good and bad configs and modules. Returns whether the outcome
/// was the right one.
static bool compile(int number) {
  bool isConfig = number % 2, isGood = number % 8 < 6;
  char text[512];
  int length = snprintf(
      text, sizeof text,
      isConfig ? "{\"defaults\": {\"N\": %1$d, \"dtype\": \"%2$s\"}}"
               : "!m = tensor<%1$dx%1$dx%2$s>\n"
                 "func.func @f%1$d(%%a: !m, %%c: !m) -> !m {\n"
                 "  %%d = linalg.matmul ins(%%a, %%a : !m, !m) outs(%%c : !m)"
                 " -> !m\n  return %%d : !m\n}",
      number + 1, isGood ? "f16" : "f80");
  McemmCompilation result = (isConfig ? mcemmCompileConfig : mcemmCompileMLIR)(
      (McemmStringRef){text, length}, (McemmOptions){NULL}, NULL, NULL);
  bool isRight = mcemmCompilationIsNull(result) != isGood;
  mcemmCompilationDestroy(result);
  return isRight;
}

int main(void) {
  size_t before = 0;
  for (int number = 0; number < kWarmUp + kCalls; ++number) {
    if (number == kWarmUp)
      before = getHeapBytes();
    if (!compile(number))
      return 1;
  }
  size_t after = getHeapBytes();
  printf("heap: %zu bytes before %d calls, %zu after\n", before, kCalls, after);
  // One kind of input in eight leaking the smallest block would be more.
  return after > before + kCalls;
}

// Makes the same calls on many threads at once, from the first call on, and
// checks each result. Prints only if a check fails.

#include <mcemm-c/Compile.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                       \
  ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

enum { kThreads = 8, kRounds = 3 };

static char model[1 << 16];
static McemmOptions shared, aligned;

static McemmStringRef ref(const char *text) {
  return (McemmStringRef){text, strlen(text)};
}

static bool holds(McemmStringRef text, const char *part) {
  CHECK(strlen(text.data) == text.length);
  return strstr(text.data, part);
}

typedef struct {
  pthread_t thread;
  int counts[4];
  uint32_t errorLine;
} Log;

static void record(const McemmDiagnostic *diagnostic, void *userData) {
  Log *log = userData;
  CHECK(pthread_equal(log->thread, pthread_self()));
  CHECK(holds(diagnostic->file, "input.txt") && diagnostic->message.length);
  log->counts[diagnostic->severity]++;
  if (diagnostic->severity == McemmSeverityError)
    log->errorLine = diagnostic->line;
}

typedef McemmCompilation Compile(McemmStringRef, McemmOptions,
                                 McemmDiagnosticHandler, void *);

static void checkRefused(Compile compile, const char *text, uint32_t line) {
  Log log = {.thread = pthread_self()};
  McemmCompilation result = compile(ref(text), shared, record, &log);
  CHECK(mcemmCompilationIsNull(result) && log.errorLine == line);
  CHECK(mcemmCompilationGetSource(result).length == 0);
  mcemmCompilationDestroy(result);
  CHECK(mcemmCompilationIsNull(compile(ref(text), shared, NULL, NULL)));
  CHECK(mcemmCompilationIsNull(
      compile((McemmStringRef){NULL, 0}, (McemmOptions){NULL}, NULL, NULL)));
}

static void *work(void *results) {
  for (int round = 0; round < kRounds; ++round) {
    Log log = {.thread = pthread_self()};
    // The text need not end where its buffer does.
    McemmStringRef config = ref("{\"defaults\": {\"bias\": true}}, and more");
    config.length -= strlen(", and more");
    McemmCompilation *pair = (McemmCompilation *)results + 2 * round;
    pair[0] = mcemmCompileConfig(config, shared, record, &log);
    pair[1] = mcemmCompileMLIR(ref(model), aligned, record, &log);
    CHECK(!log.counts[McemmSeverityError] && log.counts[McemmSeverityRemark]);

    checkRefused(mcemmCompileConfig, "{\n\"defaults\": {\"dtype\": 7}}", 2);
    checkRefused(mcemmCompileMLIR, "\n\nfunc.func @f(", 3);
  }
  return NULL;
}

static McemmOptions createOptions(void) {
  McemmOptions options = mcemmOptionsCreate();
  mcemmOptionsSetInputName(options, ref("input.txt"));
  mcemmOptionsSetSourceName(options, ref("engine.metal"));
  mcemmOptionsSetTarget(options, ref("apple9"));
  mcemmOptionsSetExplain(options, true);
  return options;
}

int main(int argc, char **argv) {
  FILE *file = fopen(argv[1], "r");
  CHECK(file && fread(model, 1, sizeof model - 1, file));
  fclose(file);
  CHECK(holds(mcemmGetVersion(), "."));
  shared = createOptions();
  aligned = createOptions();
  mcemmOptionsSetAlignment(aligned, 16);

  // What macOS gives a thread other than the main one.
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 512 << 10);
  pthread_t threads[kThreads];
  static McemmCompilation results[kThreads][2 * kRounds];
  for (int i = 0; i < kThreads; ++i)
    CHECK(!pthread_create(&threads[i], &small, work, results[i]));
  for (int i = 0; i < kThreads; ++i)
    pthread_join(threads[i], NULL);
  mcemmOptionsDestroy(shared);
  mcemmOptionsDestroy(aligned);

  McemmStringRef manifest = mcemmCompilationGetManifest(results[0][1]);
  CHECK(holds(manifest, "\"apple9\"") && holds(manifest, "\"engine.metal\""));
  CHECK(holds(manifest, "\"align\": 16"));
  for (int i = kThreads - 1; i >= 0; --i) {
    for (int j = 2 * kRounds - 1; j >= 0; --j) {
      McemmCompilation first = results[0][j % 2], other = results[i][j];
      CHECK(holds(mcemmCompilationGetSource(other), "kernel void"));
      CHECK(!strcmp(mcemmCompilationGetSource(first).data,
                    mcemmCompilationGetSource(other).data));
      CHECK(!strcmp(mcemmCompilationGetManifest(first).data,
                    mcemmCompilationGetManifest(other).data));
      mcemmCompilationDestroy(other);
    }
  }
  return 0;
}

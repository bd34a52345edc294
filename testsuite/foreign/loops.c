#include <fenv.h>
#include <stdlib.h>
static int calls;
int square_(int *k) { return *k * *k; }
int cube_(int *k) { return *k * *k * *k; }
int next_(int *k) { return ++*k + ++calls % 10; }
void upward_(void) { fesetround(FE_UPWARD); }
void leave_(void) { exit(4); }

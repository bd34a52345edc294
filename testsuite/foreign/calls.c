#include <complex.h>
#include <string.h>
extern struct { int total, table[64]; } seen_;
void back_(int *k);
static int calls, *array, *sum;
int count_(void) { return ++calls; }
void fill_(int *x, int *n) { for (int i = 0; i < *n; i++) x[i] = ++calls; }
void clear_(int *x, int *n) { memset(x, 0, *n * sizeof *x); }
void tally_(void) { for (int i = 0; i < 64; i++) seen_.total += seen_.table[i] + calls; }
void word_(char *result, long length) { memset(result, 'a' + ++calls % 26, length); }
float complex turn_(float complex *z) { return *z * I * ++calls; }
int choose_(void) { return 2; }
void each_(void (*f)(int *), int *k) { f(k); }
void named_(void) { int k = 5; back_(&k); }
void twice_(int *k) { *k = 2 * ++calls; }
void apply_(void (*f)(int *), int *k) { f(k); }
void keep_(int *x, int *s) { array = x, sum = s; }
void kept_(void) { *sum = 0; for (int i = 0; i < 64; i++) *sum += array[i]++; }

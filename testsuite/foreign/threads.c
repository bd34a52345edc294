#include <pthread.h>
void work_(int *k);
static void *run(void *k) { work_(k); return 0; }
int spawn_(void) {
    pthread_t threads[3];
    int numbers[] = {1, 2, 3};
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, run, &numbers[i]);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    return 3;
}

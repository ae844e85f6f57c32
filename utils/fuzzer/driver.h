/* What generated programs call. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Fills an array with random values, and has showResults print its hash. */
void watch(void *Data, const char *Name, size_t Count, size_t Width,
           int IsFloat);

/* A watched array with an unmapped page just before or just after it. */
void *allocate(const char *Name, size_t Count, size_t Width, int IsFloat);

/* Prints errno and the watched arrays, and prepares for the next call. */
void showResults(void);

/* Runs a case in a process of its own, and prints how that ended. */
void runApart(int Seed, void (*Run)(void));

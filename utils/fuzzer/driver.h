/* What generated programs call. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static const int Table[8] = {3, -1, 4, 1, -5, 9, 2, 6};
static const int Back[8] = {0, 2, 1, 1, 0, 2, 2, 0};

/* Fills an array with random values, and has showResults print its hash. */
void watch(void *Data, const char *Name, size_t Count, size_t Width,
           int IsFloat);

/* A watched array with an unmapped page just before or just after it. */
void *allocate(const char *Name, size_t Count, size_t Width, int IsFloat);

/* Pointers to the rows of an array: in order, shuffled, or with a repeat. */
void *tableOfRows(void *Data, size_t Rows, size_t RowBytes);

/* Prints errno and the watched arrays, and prepares for the next call. */
void showResults(void);

/* Runs a case in a process of its own, and prints how that ended. */
void runApart(int Seed, void (*Run)(void));
